"""A real Trino on loopback, behind as much of Athena's and Glue's clients as Otsing calls."""

import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import trino
from tests.benchmarks.command import free_port

_INSTALLED = Path(__file__).parents[2] / ".build/trino"
_SERVER = _INSTALLED / "opt/trino-server"


@contextmanager
def running(folder: Path):
    """Yields a function that runs one statement in a Hive catalogue on local files."""
    port = free_port()
    (folder / "plugin").mkdir()
    (folder / "plugin/hive").symlink_to(_SERVER / "plugin/hive")
    (folder / "etc/catalog").mkdir(parents=True)
    (folder / "etc/catalog/hive.properties").write_text(
        "connector.name=hive\nhive.metastore=file\nhive.security=allow-all\n"
        f"hive.metastore.catalog.dir=file://{folder}/metastore\n"
        "hive.non-managed-table-writes-enabled=true\n"
    )
    (folder / "config.properties").write_text(
        "node.environment=test\nnode.id=test\n"
        "node.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\n"
        f"http-server.http.port={port}\ndiscovery.uri=http://127.0.0.1:{port}\n"
    )
    java = [_INSTALLED / "bin/java", "-Xmx1500m", "-XX:TieredStopAtLevel=1"]
    java += ["-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8"]
    java += ["-Dconfig=config.properties", "-cp", f"{_SERVER}/lib/*", "io.trino.server.TrinoServer"]
    connection = trino.dbapi.connect("127.0.0.1", port, "test", catalog="hive", schema="otsing")

    def run(sql):
        return connection.cursor().execute(sql).fetchall()

    log = folder / "server.log"
    with log.open("w") as out, subprocess.Popen(java, cwd=folder, stdout=out, stderr=out) as server:
        try:
            while not _ready(run):
                assert server.poll() is None, log.read_text()[-3000:]
                time.sleep(1)
            yield run
        finally:
            server.kill()


def _ready(run):
    with suppress(trino.exceptions.Error, trino.exceptions.HttpError):
        run("CREATE SCHEMA IF NOT EXISTS otsing")
        # Trino answers before its node offers the catalogue, so read a table of that.
        run("CREATE TABLE IF NOT EXISTS ready AS SELECT 1 AS one")
        return bool(run("SELECT one FROM ready"))
    return False


class AsAthena:
    """Runs each query unchanged, once for each token, and calls it running when first asked."""

    def __init__(self, run):
        self._run = run
        self._states = {}

    def start_query_execution(self, **request):
        token, sql = request["ClientRequestToken"], request["QueryString"]
        if token not in self._states:
            self._run(sql)
            # Hadoop puts checksums beside local files, as it does not on S3.
            location = sql.partition("external_location = '")[2].partition("'")[0]
            for checksum in Path(location).glob(".*"):
                checksum.unlink()
            self._states[token] = iter(["RUNNING"])
        return {"QueryExecutionId": token}

    def get_query_execution(self, **request):
        state = next(self._states[request["QueryExecutionId"]], "SUCCEEDED")
        return {"QueryExecution": {"Status": {"State": state}}}


class AsGlue:
    exceptions = SimpleNamespace(AlreadyExistsException=(), EntityNotFoundException=())

    def __init__(self, run):
        self._run = run

    def create_table(self, **request):
        name, storage = request["TableInput"]["Name"], request["TableInput"]["StorageDescriptor"]
        columns = ", ".join(f"{c['Name']} {c['Type']}" for c in storage["Columns"])
        Path(storage["Location"]).mkdir(parents=True, exist_ok=True)
        self._run(
            f"CREATE TABLE IF NOT EXISTS {name} ({columns.replace(' string', ' varchar')})"
            f" WITH (format = 'PARQUET', external_location = '{storage['Location']}')"
        )

    def delete_table(self, **request):
        self._run(f"DROP TABLE IF EXISTS {request['Name']}")
