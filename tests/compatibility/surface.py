"""An installed release's public surface, as nested dicts in which only additions are compatible."""

import json
import subprocess
import tomllib
from pathlib import Path

from cfnlint.decode import cfn_yaml

from tests.compatibility.installation import missing

# CloudFormation replaces a resource whose name changes, and these hold the installation's data.
_STATEFUL = ("AWS::DynamoDB::", "AWS::S3::Bucket", "AWS::SQS::Queue", "AWS::OpenSearchService::")
_LIMITS = ("minimum", "maximum", "maxLength", "default", "type", "MinValue", "MaxValue")


def narrowed(old, new):
    """Where `new` takes less than `old` did. What has become optional or any text takes more."""

    def as_strict(old, new):
        if not (isinstance(old, dict) and isinstance(new, dict)):
            return new
        strict = {key: as_strict(old.get(key), value) for key, value in new.items()}
        if old.get("required") is True and new.get("required") is False:
            strict["required"] = True
        if new.get("type") == "string" and not any(key.startswith("may be ") for key in new):
            strict |= {key: True for key in old if key.startswith("may be ")}
        return strict

    return missing(old, as_strict(old, new))


def commands(python):
    script = Path(__file__).with_name("list_commands.py")
    return json.loads(subprocess.check_output([python, script]))


def default_settings(otsing):
    return tomllib.loads(otsing("settings", "--data", "not-yet-made"))


def json_outputs(otsing):
    collection = otsing.folder / "collection"
    collection.mkdir(exist_ok=True)
    (collection / "docs.jsonl").write_text('{"id": "a", "title": "Roof", "text": "A tin roof."}\n')
    (collection / "queries.tsv").write_text("1\troof\n")
    (collection / "qrels.txt").write_text("1 0 a 1\n")
    runs = {
        "status": ["status"],
        "search": ["search", "käsiraamat", "--explain", "--facets"],
        **{name: ["report", name] for name in ("broken-links", "urls", "searches", "no-results")},
        "eval": ["eval", collection],
    }
    return {name: keys_of(json.loads(otsing(*each, "--json"))) for name, each in runs.items()}


def keys_of(value):
    """A JSON value's keys at every depth, and nothing of its contents."""
    if isinstance(value, list):
        return keys_of(value[0]) if value else {}
    return {key: keys_of(each) for key, each in value.items()} if isinstance(value, dict) else {}


def api(get):
    document = json.loads(get("/openapi.json")[2])

    def shape(schema, seen=()):
        if (name := schema.get("$ref", "").rpartition("/")[2]) in seen:
            return {}
        if name:
            return shape(document["components"]["schemas"][name], (*seen, name))
        found = {name: schema[name] for name in _LIMITS if name in schema}
        found |= {f"may be {value}": True for value in schema.get("enum", ())}
        found |= {
            f".{key}": shape(each, seen) for key, each in schema.get("properties", {}).items()
        }
        for at, each in enumerate([*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]):
            found[str(at)] = shape(each, seen)
        return found

    listing = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).encode()
    tools = json.loads(get("/mcp", listing)[2])["result"]["tools"]
    others = {
        "/mcp": {tool["name"]: shape(tool["inputSchema"]) for tool in tools},
        "/customsearch/v1": keys_of(json.loads(get("/customsearch/v1", q="käsiraamat")[2])),
    }
    return others | {
        route: {
            "parameters": {
                each["name"]: shape(each["schema"]) | {"required": each["required"]}
                for each in operations["get"]["parameters"]
            },
            "answers": {
                status: shape(each["content"]["application/json"]["schema"])
                for status, each in operations["get"]["responses"].items()
                if "content" in each
            },
        }
        for route, operations in document["paths"].items()
    }


def template(path):
    source = json.loads(json.dumps(cfn_yaml.load(str(path)), default=str))
    resources = source["Resources"]
    return {
        "parameters": {
            name: {key: each[key] for key in ("Type", "Default", *_LIMITS) if key in each}
            | {f"may be {value}": True for value in each.get("AllowedValues", ())}
            for name, each in source["Parameters"].items()
        },
        "outputs": dict.fromkeys(source["Outputs"], True),
        "handlers": {
            each["Properties"]["Handler"]: {
                event["Type"]: True for event in each["Properties"].get("Events", {}).values()
            }
            for each in resources.values()
            if each["Type"] == "AWS::Serverless::Function"
        },
        "stores": {
            name: [each["Type"], each.get("Properties", {}).get("KeySchema")]
            for name, each in resources.items()
            if each["Type"].startswith(_STATEFUL) and not each["Type"].endswith("Policy")
        },
    }
