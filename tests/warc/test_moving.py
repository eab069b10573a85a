import base64
import gzip
import hashlib

import pytest
from click.testing import CliRunner
from fastwarc.warc import ArchiveIterator, WarcRecordType

from otsing.admin import seeds
from otsing.connections import embedded
from otsing.frontier import redirects
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.model.page import Page
from otsing.model.settings import Settings
from otsing.search.request import Request
from otsing.search.searcher import search
from otsing.storage import control
from otsing.warc import intake
from otsing.warc.exporting import Exported, export_to
from otsing.warc.importing import Imported, import_file
from otsing.warc.visits import Skip
from otsing.warc.writing import WarcWriter
from otsing_cli.main import otsing
from otsing_local.runtime import Runtime
from tests.search.corpus import snapshot_of
from tests.support import aws
from tests.support.web import Web, page, redirect
from tests.warc.archives import HTML, response

URL = "http://katus.test/"
LATER = "2026-04-01T10:00:00Z"
DIGEST = "sha1:" + base64.b32encode(hashlib.sha1(HTML).digest()).decode()


def intake_of(connections):
    rows, pages = connections.rows, connections.pages
    return intake.Intake(rows, pages, connections.queues.pages, connections.clock)


@pytest.fixture
def take(connections, tmp_path):
    def take(*records, into=connections):
        (tmp_path / "in.warc").write_bytes(b"".join(records))
        with (tmp_path / "in.warc").open("rb") as file:
            import_file(intake_of(into), file, outcome := Imported())
        return outcome

    return take


@pytest.fixture
def command(tmp_path, monkeypatch, opensearch_url, index_prefix):
    monkeypatch.chdir(tmp_path)
    env = {"OTSING_OPENSEARCH_URL": opensearch_url, "OTSING_INDEX": index_prefix}
    return lambda line: CliRunner().invoke(otsing, ["--data", "data", *line.split()], env=env)


@pytest.fixture(params=["embedded", "aws"])
def new(request, tmp_path, opensearch_url, index_prefix):
    if request.param == "embedded":
        yield embedded(tmp_path / "new", opensearch_url, f"{index_prefix}-new")
    else:
        with aws.on_moto(opensearch_url, f"{index_prefix}-new") as connections:
            yield connections


def exported(connections, path):
    with path.open("wb") as file:
        export_to(
            WarcWriter(file, path.name, gzipped=True),
            connections.rows,
            connections.pages,
            Exported(),
        )
    return path.read_bytes()


def stored(connections, url=URL):
    return connections.pages.get(urls.page_id(url))


def found(connections, query):
    return [
        result.url for result in search(snapshot_of(connections.index), Request(q=query)).results
    ]


def test_a_crawl_moves_to_another_installation_with_nothing_fetched_again(
    connections, new, take, tmp_path
):
    with Web() as web:
        web[URL] = page("Katus", 'Loe <a href="/vana">plekist</a>.', "/kadunud")
        web[f"{URL}vana"] = redirect("/uus")
        web[f"{URL}uus"] = page("Valtsimine", "Serv keeratakse kokku.")
        settings = Settings(connect_to=web.connect_to, crawl={"delay": 0})
        for each in (connections, new):
            control.change(each.rows, saved=settings)
        seeds.add(connections, [URL])
        Runtime(connections).crawl()
        web.log.clear()
        outcome = take(exported(connections, tmp_path / "crawl.warc.gz"), into=new)
        Runtime(new).crawl()
        assert web.fetched() == []
    assert (outcome.pages, outcome.absences) == (2, 2)
    assert stored(new).digest() == stored(connections).digest()
    assert found(new, "allinanchor: plekist") == [f"{URL}uus"]


def test_another_reader_finds_the_pages_and_their_digests_right(connections, take, tmp_path):
    headers = {"content-type": "text/html", "link": "</õun>; rel=canonical\n</b>; rel=next"}
    original = Page(URL, "Õun".encode("cp1257"), headers, 1772359200.25, "192.0.2.1", cut=True)
    intake_of(connections).take([original])
    data = exported(connections, tmp_path / "out.warc.gz")

    with (tmp_path / "out.warc.gz").open("rb") as file:
        checked = [each.verify_block_digest() for each in ArchiveIterator(file, parse_http=False)]
        file.seek(0)
        record = next(ArchiveIterator(file, record_types=WarcRecordType.response))
        assert record.verify_payload_digest()
        assert (record.headers["WARC-Target-URI"], record.reader.read()) == (URL, original.body)
    assert checked == [True, True]
    new = embedded(tmp_path / "new", "")
    take(data, into=new)
    assert stored(new) == original.with_canonical_link()


@pytest.mark.parametrize("order", [list, reversed])
def test_the_latest_visit_wins_whatever_the_order(connections, take, order):
    records = [
        response(URL),
        response(URL, b"<p>Uus tekst", date=LATER),
        response(f"{URL}gone"),
        response(f"{URL}gone", status="410 Gone", date=LATER),
        response(f"{URL}moved"),
        response(f"{URL}moved", b"", "308 Moved", ["Location: /"], date=LATER),
        response(f"{URL}busy"),
        response(f"{URL}busy", status="503 Busy", date=LATER),
    ]
    for record in order(records):
        take(record)
    assert stored(connections).body == b"<p>Uus tekst"
    assert stored(connections, f"{URL}busy").body == HTML
    assert stored(connections, f"{URL}gone") is stored(connections, f"{URL}moved") is None
    assert redirects.destinations(connections.rows, [f"{URL}moved"]) == {f"{URL}moved": URL}


def test_a_second_import_changes_nothing(take):
    assert take(response(URL)).pages == 1
    assert take(response(URL)) == Imported(skipped={Skip.REFUSED: 1})


@pytest.mark.parametrize("same_file", [True, False])
@pytest.mark.parametrize(
    ("fields", "body"),
    [
        ({"Payload_Digest": DIGEST}, HTML),
        ({"Payload_Digest": "sha1:OFPACKEDBYTES", "Refers_To_Date": "2026-03-01T10:00:00Z"}, HTML),
        ({"Payload_Digest": "sha1:OFANOTHERVERSION"}, None),
    ],
)
def test_a_revisit_takes_the_body_that_it_repeats(connections, take, same_file, fields, body):
    mirror = "http://mirror.test/"
    revisit = response(mirror, b"", kind="revisit", date=LATER, Refers_To_Target_URI=URL, **fields)
    if not same_file:
        take(response(URL))
    outcome = take(response(URL) * same_file, revisit)
    assert getattr(stored(connections, mirror), "body", None) == body
    assert outcome.skipped[Skip.NO_ORIGINAL] == (body is None)


def test_the_commands_leave_pages_searchable_and_give_them_back(command, connections, tmp_path):
    picture = response(f"{URL}logo", b"GIF89a", headers=["Content-Type: image/gif"])
    (tmp_path / "in.warc.gz").write_bytes(gzip.compress(response(URL) + picture))
    result = command("import in.warc.gz")
    assert result.stdout == "Imported 1 page.\nPassed over 1: not HTML, text or PDF.\n"
    assert found(connections, "plekk") == [URL]
    assert command("export out.warc").stdout == "Exported 1 page.\n"
    assert HTML in (tmp_path / "out.warc").read_bytes()
    assert HTML in command("export -").stdout_bytes

    command(f"block {URL}")
    assert command("export out.warc").stdout == "Exported 0 pages.\n"


def test_what_comes_before_a_cut_is_kept_and_the_command_fails(command, connections, tmp_path):
    (tmp_path / "cut.warc").write_bytes(response(URL) + response(f"{URL}2")[:-20])
    result = command("import cut.warc")
    assert isinstance(result.exception, OtsingError)
    assert str(result.exception).startswith("cut.warc is cut short at record 2")
    assert found(connections, "plekk") == [URL]


def test_an_export_that_fails_leaves_the_earlier_file_alone(command, connections, take, tmp_path):
    take(response(URL))
    [key] = connections.bucket.keys("pages/", limit=9)
    connections.bucket.put(key, gzip.compress(b'{"format": 99}\n'))
    (tmp_path / "out.warc").write_text("earlier")
    assert "too new" in str(command("export out.warc").exception)
    assert [path.read_text() for path in tmp_path.glob("*out.warc*")] == ["earlier"]
