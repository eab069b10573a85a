"""A stack with the render and OCR functions, whose x86-64 bundles bring their own programs."""

import platform

import pytest

from otsing.index.index import PageIndex
from tests.stack import runtime_api
from tests.stack.deployment import deployed
from tests.support.command import wait_until
from tests.support.scripted import draws, scanned, script, shell
from tests.support.web import Reply

pytestmark = pytest.mark.timeout(1200)

TURNED_ON = {"Rendering": "true", "Ocr": "true"}
ON = '[content]\nrender = "auto"\nocr = true'
APP, SCAN = "http://app.test/", "http://app.test/scan.pdf"
PDF = {"Content-Type": "application/pdf"}


@pytest.fixture(scope="module")
def full_stack(packaged, endpoint, folder, opensearch_url, prefix):
    assert platform.machine() == "x86_64", "These bundles run only on an x86-64 machine."
    parameters = {
        "OpenSearchEndpoint": opensearch_url,
        "IndexPrefix": f"{prefix}x",
        "LinkEngine": "duckdb",
    }
    with deployed(packaged, endpoint, folder, **parameters, **TURNED_ON) as stack:
        yield stack
    PageIndex.connect(opensearch_url, f"{prefix}x").drop()


def test_a_scripted_page_and_a_scan_are_found(full_stack, web, settings):
    web[APP] = shell("/app.js")
    web[f"{APP}app.js"] = script(draws("<p>Lingonberries. <a href=scan.pdf>A file</a>"))
    web[SCAN] = Reply(scanned("The council approves the ferry"), headers=PDF)
    file = settings(ON)
    full_stack.otsing("--config", file, "crawl", APP)
    assert full_stack.found("lingonberries") == {APP}
    assert full_stack.found("ferry") == {SCAN}
    assert b"Lingonberries" in full_stack.get("cache", url=APP).data


def test_a_search_is_counted_from_the_search_functions_log(full_stack):
    full_stack.search("snowplough")
    assert "snowplough" in full_stack.otsing("report", "searches", "--json")


def test_no_query_stays_in_the_log_once_none_may_be_kept(full_stack, settings):
    def logged():
        group = full_stack.outputs["SearchLog"]
        return str(full_stack.client("logs").filter_log_events(logGroupName=group)["events"])

    full_stack.search("gritter")
    assert "gritter" in logged()
    full_stack.otsing(
        "--config", settings(f"{ON}\n[analytics]\nkeep_days = 0"), "settings", "apply"
    )
    full_stack.otsing("rank")
    assert "gritter" not in logged()


def test_an_assistant_gets_the_text_of_the_scan(full_stack):
    call = {"name": "fetch", "arguments": {"url": SCAN}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    assert b"ferry" in full_stack.post("mcp", request).data


def test_a_page_loses_what_it_drew_from_a_url_that_is_then_blocked(full_stack, web):
    home = "http://data.test/"
    web[home] = shell(code=f"fetch('/api').then(x => x.text()).then(x => {{{draws('Hi ${x}')}}})")
    web[f"{home}api"] = Reply("cloudberries")
    full_stack.otsing("crawl", home)
    wait_until(lambda: full_stack.found("cloudberries") == {home})

    full_stack.otsing("block", f"{home}api")
    wait_until(lambda: not full_stack.found("cloudberries"))
    full_stack.otsing("crawl")
    wait_until(lambda: full_stack.found("site:data.test") == {home})
    assert b"cloudberries" not in full_stack.get("cache", url=home).data


@pytest.mark.parametrize("function", ["render", "ocr"])
def test_a_bundle_answers_under_awslambdaric(built, full_stack, function):
    variables = full_stack.variables()
    variables |= full_stack.operator | {"AWS_DEFAULT_REGION": full_stack.aws.region_name}
    variables["TMPDIR"] = str(full_stack.folder)
    bundle, handler = built / f"{function.title()}Function", f"otsing_functions.{function}.handler"
    assert runtime_api.run(bundle, handler, {}, variables)[0] == {"done": 0, "failed": 0}
