"""Things that have no page: read from files as people save them, and found beside the pages."""

import csv
import io
import json
import tomllib

import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from otsing.admin import record_files
from otsing.admin.index import start_tasks
from otsing.catalogue.spreadsheet import BadFile
from otsing.connections import embedded
from otsing.model.errors import OtsingError
from otsing.model.record import Record, document_id, link_of
from otsing.model.settings import validate
from otsing_cli.main import otsing
from otsing_local.runtime import Runtime

MAP = "https://uni.test/map"
SETTINGS = """
scope.follow_only = ["/map"]
fields.seats.type = "number"
fields.kit = {}
"""
FIELDS = validate(tomllib.loads(SETTINGS), "The test").fields
ROOM = {"id": 101, "url": f"{MAP}#r101", "title": "Õppeklass", "text": "Seminar room.\nA view."}
TABLE = [
    ["ID", "URL", " Title", "text", "seats", "kit", "fields.kit"],
    [101, f"{MAP}#r101", "Õppeklass ", "Seminar room.\nA view.", 24, "Projector\nLoop", "Piano"],
    [],
]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_csv(separator, encoding):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(TABLE)
    return text.getvalue().encode(encoding)


def as_workbook():
    book = openpyxl.Workbook()
    for row in [["Our rooms"], *TABLE]:
        book.active.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, data):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return record_files.read(tmp_path / name, FIELDS)

    return read


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", lines(ROOM | {"fields": {"seats": 24, "kit": ["Projector", "Loop", "Piano"]}})),
        ("a.csv", as_csv(",", "utf-8")),
        ("a.CSV", as_csv(";", "utf-8-sig")),
        ("a.tsv", as_csv("\t", "utf-16")),
        ("a.xlsx", as_workbook()),
    ],
)
def test_every_kind_of_file_gives_the_same_record(read, name, data):
    fields = (("kit", ("Projector", "Loop", "Piano")), ("seats", ("24",)))
    assert read(name, data) == {
        "101": Record("101", ROOM["url"], "Õppeklass", ROOM["text"], fields)
    }


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"id": 101}, "also that of line 1"),
        ({"id": " "}, "id is empty"),
        ({"url": "javascript:alert(1)"}, "not a web address"),
        ({"title": None}, "title is empty"),
        ({"text": "õ" * 50_001}, "over 100,000 bytes"),
        ({"text": ["a"]}, "not a text"),
        ({"audiance": "staff"}, "'audiance' is none of"),
        ({"audience": "staff, board"}, "not an audience"),
        ({"deleted": "maybe"}, "neither true nor false"),
        ({"fields": {"floor": 2}}, "define it under [fields]"),
        ({"fields": {"seats": "many"}}, "not a clear number"),
        ({"fields": {"seats": "#DIV/0!"}}, "formula that failed"),
        ({"fields": {"seats": "1,250"}}, "two ways"),
    ],
)
def test_a_bad_row_is_named_with_its_fault(read, change, fault):
    with pytest.raises(BadFile) as error:
        read("a.jsonl", lines(ROOM, ROOM | {"id": 2} | change) + "{")
    second, third = error.value.faults
    assert (second.startswith("line 2: "), fault in second) == (True, True), second
    assert third.startswith("line 3: it is not one whole JSON object")


def test_a_misspelt_column_is_refused(read):
    with pytest.raises(OtsingError, match="'audiance' is neither"):
        read("a.csv", f"id,url,title,audiance\n1,{MAP},Vault,staff\n")


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.characters(), max_size=9),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*FIELDS]), inner),
    max_leaves=4,
)


@given(
    st.dictionaries(st.sampled_from([*ROOM, "fields", "audience", "deleted"]), VALUES, max_size=2)
)
def test_any_values_give_a_record_or_a_named_fault(read, change):
    try:
        [record] = read("a.jsonl", lines(ROOM | change)).values()
    except BadFile:
        return
    if record:
        assert (link_of(record.url), document_id(record.url)) == (record.link, record.id)


def test_records_are_found_replaced_hidden_deleted_and_restored(
    tmp_path, monkeypatch, opensearch_url, index_prefix
):
    def run(line):
        return CliRunner().invoke(otsing, line.split(), catch_exceptions=False).stdout

    def take(*records):
        (tmp_path / "rooms.jsonl").write_text(lines(*records))
        return run("import rooms.jsonl")

    def found(flags=""):
        results = json.loads(run(f"search seminar --json {flags}"))["results"]
        assert not any(result["cached"] for result in results)
        return sorted((result["url"], result["title"]) for result in results)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OTSING_OPENSEARCH_URL", opensearch_url)
    monkeypatch.setenv("OTSING_INDEX", index_prefix)
    (tmp_path / "otsing.toml").write_text(SETTINGS)
    twins = [ROOM | {"id": id, "url": MAP, "title": "Hall"} for id in "ab"]
    vault = ROOM | {"id": "v", "title": "Vault", "audience": "staff"}
    assert take(ROOM, *twins, vault) == "Imported 4 records (4 new).\n"
    public = [(MAP, "Hall"), (MAP, "Hall"), (ROOM["url"], "Õppeklass")]
    assert found() == public
    assert found("--audience staff") == sorted([*public, (ROOM["url"], "Vault")])

    with pytest.raises(BadFile):
        take({"id": "a", "deleted": True}, {"id": "c"})
    moved = ROOM | {"url": "https://uni.test/annex#1", "fields": {"seats": "24"}}
    assert "1 record (0 new), and deleted 1" in take(moved, {"id": "a", "deleted": True})
    public = [(moved["url"], "Õppeklass"), (MAP, "Hall")]
    assert (found(), found("--filter seats:20..30")) == (public, public[:1])

    connections = embedded(tmp_path / "otsing-data", opensearch_url, index_prefix)
    for command, expected in (("block", public[:1]), ("unblock", public)):
        run(f"{command} {MAP}")
        start_tasks(connections)
        Runtime(connections).drain()
        assert found() == expected

    run("backup backup.tar.gz")
    run("restore backup.tar.gz --data new --take-over")
    assert found("--data new") == public
    status = json.loads(run("status --json --data new"))
    assert [status[key] for key in ("records", "indexed", "known")] == [3, 3, 0]
