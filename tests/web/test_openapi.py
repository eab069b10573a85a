import subprocess
import sys

# No schema can say which texts are queries, so a refusal of a well-formed request is no fault.
_CONFIG = """
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "400", "404"]
"""


def test_schemathesis_finds_no_fault(site, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(_CONFIG)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json"]
    options = ["--checks=all", "--seed=1", "--max-examples=40", "--suppress-health-check=all"]
    run = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 6" in run.stdout


def test_the_document_gives_the_live_default_per_site(site):
    document = site.set(search={"per_site": 7}).get("/openapi.json").json
    parameters = {
        each["name"]: each for each in document["paths"]["/api/search"]["get"]["parameters"]
    }
    assert parameters["per_site"]["schema"]["default"] == 7
    assert parameters["match"]["schema"]["enum"] == ["all", "any", "auto"]
    assert [name for name, each in parameters.items() if each["required"]] == []


def test_the_document_has_the_parameters_and_keys_for_search_as_you_type(site):
    document = site.get("/openapi.json").json
    for path, name in [("/api/search", "partial"), ("/api/suggest", "section")]:
        assert name in [each["name"] for each in document["paths"][path]["get"]["parameters"]]
    keys = document["components"]["schemas"]["Answer"]["properties"]
    assert keys.keys() == site.get("/api/search", q="kat", partial="true").json.keys()
