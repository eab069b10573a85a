"""What `sam build` makes, and each bundle under AWS's own runtime client."""

import json
from importlib.metadata import distributions

import pytest
from packaging.utils import canonicalize_name

from infra.aws.bundle import MAX_BYTES, size_of
from otsing_functions.programs import archive_name
from tests.stack import runtime_api
from tests.stack.tools import ROOT, sam
from tests.template.rendering import FUNCTIONS

ELF_AARCH64 = 183


def bundle(build, function):
    return build / f"{function.title()}Function"


def libraries(folder):
    return {canonicalize_name(d.name): d.version for d in distributions(path=[str(folder)])}


@pytest.fixture(scope="module")
def released(folder):
    """The bundles of a plain `sam build`, as they go to AWS."""
    sam("build", "--build-dir", folder / "released", OTSING_ARCHITECTURE="")
    return folder / "released"


def test_a_plain_build_has_the_functions_that_a_deploy_may_turn_on(released):
    for function, program in (("render", "chromium"), ("ocr", "tesseract")):
        folder = bundle(released, function)
        assert (folder / "otsing").is_dir()
        assert (folder / archive_name(program)).exists()
        assert size_of(folder) <= MAX_BYTES


def test_a_cached_build_takes_a_change_outside_the_folder_that_sam_watches(folder):
    probe, build = ROOT / "shared" / "otsing" / "probe.txt", folder / "cached" / "build"
    arguments = ["--cached", "--build-dir", build, "--cache-dir", folder / "cached" / "cache"]
    try:
        for text in ("old", "new"):
            probe.write_text(text)
            sam("build", "DispatchFunction", *arguments)
            assert (bundle(build, "dispatch") / "otsing" / probe.name).read_text() == text
    finally:
        probe.unlink()


def test_the_template_is_valid():
    assert "is a valid SAM Template" in sam("validate", "--lint")


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_bundle_fits_lambda_and_is_pinned_compiled_and_for_arm(released, function):
    folder = bundle(released, function)
    assert size_of(folder) <= MAX_BYTES
    pins = {line.split()[0] for line in (ROOT / "infra" / "pins.txt").read_text().splitlines()}
    assert {f"{name}=={version}" for name, version in libraries(folder).items()} <= pins
    compiled = list(folder.rglob("*.cpython-*.pyc"))
    assert len(compiled) == len(list(folder.rglob("*.py")))
    assert {path.read_bytes()[4] for path in compiled} == {1}  # PEP 552: never checked
    assert {path.read_bytes()[18] for path in folder.rglob("*.so")} == {ELF_AARCH64}


@pytest.mark.parametrize(
    ("library", "users"),
    [
        ("pycurl", {"fetch", "answer"}),
        ("trafilatura", {"index"}),
        ("duckdb", {"rank"}),
        ("jinja2", {"search", "answer"}),
        ("tokenizers", {"embed", "search", "answer"}),
        ("huggingface-hub", set()),
        ("opensearch-py", set()),
        ("py-rattler", set()),
    ],
)
def test_a_library_ships_only_with_the_functions_that_use_it(released, library, users):
    assert {name for name in FUNCTIONS if library in libraries(bundle(released, name))} == users


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("dispatch", "idle"),
        ("fetch", '"batchItemFailures": []'),
        ("index", '"batchItemFailures": []'),
        ("embed", '"embedded": 0'),
        ("rank", "done"),
        ("catalogue", "entries"),
        ("search", "http://katus.test/plekk"),
    ],
)
def test_a_bundle_answers_its_sample_event_under_awslambdaric(built, stack, function, expected):
    samples = ROOT / "infra" / "aws"
    event = json.loads((samples / "events" / f"{function}.json").read_text())
    names = json.loads((samples / "env.example.json").read_text())["Parameters"]
    values = stack.variables()
    variables = {name: values[name] for name in names} | stack.operator
    variables["AWS_DEFAULT_REGION"] = stack.aws.region_name

    handler = f"otsing_functions.{function}.handler"
    answer, _ = runtime_api.run(bundle(built, function), handler, event, variables)
    assert expected in json.dumps(answer)
