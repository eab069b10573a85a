"""Queries run by Athena, as CREATE TABLE AS over the bucket."""

import hashlib
from contextlib import suppress
from typing import TYPE_CHECKING

from otsing.linkgraph import queries, tables
from otsing.model.clock import Deadline
from otsing.model.errors import OtsingError
from otsing.storage import Bucket

if TYPE_CHECKING:
    from mypy_boto3_athena import AthenaClient
    from mypy_boto3_glue import GlueClient

_FILES = 64  # of a result that is read back; Athena allows 100
_POLL_SECONDS = 1.0
_PARQUET = "org.apache.hadoop.hive.ql.io.parquet"


class AthenaEngine:
    def __init__(
        self,
        athena: "AthenaClient",
        glue: "GlueClient",
        bucket: Bucket,
        *,
        workgroup: str,
        database: str,
        deadline: Deadline,
    ) -> None:
        self._athena = athena
        self._glue = glue
        self._bucket = bucket
        self._workgroup = workgroup
        self._database = database
        self._deadline = deadline

    def make(self, name: str, query: tables.SqlQuery) -> str:
        for part, table in query.inputs.items():
            if part in queries.DECLARED:
                self._declare(table, queries.DECLARED[part])
        properties = f"format = 'PARQUET', external_location = '{self._location(name)}'"
        if query.spread_by:
            properties += f", bucketed_by = ARRAY['{query.spread_by}'], bucket_count = {_FILES}"
        sql = f"CREATE TABLE {name} WITH ({properties}) AS\n{query.sql}"
        # With the same token Athena returns the query that it already has, so a call that
        # resumes, or runs beside another, neither repeats the work nor pays for it again.
        started = self._athena.start_query_execution(
            QueryString=sql,
            ClientRequestToken=hashlib.sha256(sql.encode()).hexdigest(),
            QueryExecutionContext={"Database": self._database},
            WorkGroup=self._workgroup,
        )
        self._wait(started["QueryExecutionId"])
        return name

    def drop(self, table: str) -> None:
        with suppress(self._glue.exceptions.EntityNotFoundException):
            self._glue.delete_table(DatabaseName=self._database, Name=table)
        tables.delete(self._bucket, tables.files(self._bucket, table))

    def close(self) -> None:
        """Nothing is held open: a query that still runs is meant to."""

    def _location(self, table: str) -> str:
        return self._bucket.uri(tables.folder(table))

    def _declare(self, table: str, columns: dict[str, str]) -> None:
        """Tell Glue of a table that Athena may not have made itself."""
        with suppress(self._glue.exceptions.AlreadyExistsException):
            self._glue.create_table(
                DatabaseName=self._database,
                TableInput={
                    "Name": table,
                    "TableType": "EXTERNAL_TABLE",
                    "StorageDescriptor": {
                        "Columns": [
                            {"Name": name, "Type": kind.replace("varchar", "string")}
                            for name, kind in columns.items()
                        ],
                        "Location": self._location(table),
                        "InputFormat": f"{_PARQUET}.MapredParquetInputFormat",
                        "OutputFormat": f"{_PARQUET}.MapredParquetOutputFormat",
                        "SerdeInfo": {"SerializationLibrary": f"{_PARQUET}.serde.ParquetHiveSerDe"},
                    },
                },
            )

    def _wait(self, id: str) -> None:
        while True:
            found = self._athena.get_query_execution(QueryExecutionId=id)
            status = found["QueryExecution"]["Status"]
            if status["State"] == "SUCCEEDED":
                return
            if status["State"] in ("FAILED", "CANCELLED"):
                cause = status.get("StateChangeReason", status["State"]).partition("\n")[0]
                raise OtsingError(
                    f"Athena's query {id} failed ({cause}); mend that and run `otsing rank`."
                )
            if self._deadline.has_passed():
                raise tables.StillRunning
            self._deadline.clock.sleep(_POLL_SECONDS)
