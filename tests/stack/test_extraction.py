"""A stack with the render and OCR functions, whose x86-64 bundles bring their own programs."""

import platform

import pytest

from infra.aws.bundle import MAX_BYTES, size_of
from otsing.admin.stack import VARIABLES
from otsing.index.index import PageIndex
from tests.stack import runtime_api
from tests.stack.deployment import deployed
from tests.stack.tools import sam
from tests.support.scripted import draws, scanned, script, shell
from tests.support.web import Reply

pytestmark = pytest.mark.timeout(1200)

TURNED_ON = {"Rendering": "true", "Ocr": "true"}
APP, SCAN = "http://app.test/", "http://app.test/scan.pdf"
PDF = {"Content-Type": "application/pdf"}


@pytest.fixture(scope="module")
def build(folder):
    assert platform.machine() == "x86_64", "These bundles run only on an x86-64 machine."
    parameters = (f"{name}={value}" for name, value in TURNED_ON.items())
    arguments = ["--build-dir", folder / "extraction", "--parameter-overrides", *parameters]
    sam("build", *arguments, OTSING_ARCHITECTURE="x86_64")
    return folder / "extraction"


@pytest.fixture(scope="module")
def full_stack(build, endpoint, folder, opensearch_url, prefix):
    parameters = {
        "OpenSearchEndpoint": opensearch_url,
        "IndexPrefix": f"{prefix}x",
        "LinkEngine": "duckdb",
    }
    with deployed(build / "template.yaml", endpoint, folder, **parameters, **TURNED_ON) as stack:
        yield stack
    PageIndex.connect(opensearch_url, f"{prefix}x").drop()


def test_every_bundle_fits_lambda(build):
    sizes = {each.name: size_of(each) for each in build.glob("*Function")}
    print(sizes)
    assert {"RenderFunction", "OcrFunction"} <= sizes.keys()
    assert max(sizes.values()) <= MAX_BYTES


def test_a_scripted_page_and_a_scan_are_found(full_stack, web, settings):
    web[APP] = shell("/app.js")
    web[f"{APP}app.js"] = script(draws("<p>Lingonberries. <a href=scan.pdf>A file</a>"))
    web[SCAN] = Reply(scanned("The council approves the ferry"), headers=PDF)
    file = settings('[content]\nrender = "auto"\nocr = true')
    full_stack.otsing("--config", file, "crawl", APP)
    assert full_stack.found("lingonberries") == {APP}
    assert full_stack.found("ferry") == {SCAN}
    assert b"Lingonberries" in full_stack.get("cache", url=APP).data


def test_a_search_is_counted_from_the_search_functions_log(full_stack):
    full_stack.search("snowplough")
    assert "snowplough" in full_stack.otsing("report", "searches", "--json")


def test_an_assistant_gets_the_text_of_the_scan(full_stack):
    call = {"name": "fetch", "arguments": {"url": SCAN}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    assert b"ferry" in full_stack.post("mcp", request).data


@pytest.mark.parametrize("function", ["render", "ocr"])
def test_a_bundle_answers_under_awslambdaric(build, full_stack, function):
    variables = {name: full_stack.outputs[output] for output, name in VARIABLES.items()}
    variables |= full_stack.operator | {"AWS_DEFAULT_REGION": full_stack.aws.region_name}
    variables["TMPDIR"] = str(full_stack.folder)
    bundle, handler = build / f"{function.title()}Function", f"otsing_functions.{function}.handler"
    assert runtime_api.run(bundle, handler, {}, variables)[0] == {"done": 0, "failed": 0}
