"""template.yaml as CloudFormation sees it under some parameters, and the rights that it grants."""

import re
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from cfnlint.decode import cfn_yaml

ROOT = Path(__file__).parents[2]
FUNCTIONS = [
    "dispatch",
    "fetch",
    "index",
    "embed",
    "rank",
    "catalogue",
    "search",
    "answer",
    "indexnow",
]
_NO_VALUE = object()


@cache
def source():
    return cfn_yaml.load(str(ROOT / "template.yaml"))


class Template:
    """A reference to a resource becomes its name, such as `Bucket` or `Bucket.Arn`."""

    def __init__(self, **parameters):
        defaults = {name: each["Default"] for name, each in source()["Parameters"].items()}
        assert parameters.keys() <= defaults.keys()
        self._parameters = {name: str(value) for name, value in (defaults | parameters).items()}
        self._absent = set()  # no condition refers to a resource
        self._absent = {
            name
            for name, resource in source()["Resources"].items()
            if "Condition" in resource and not self._holds(resource["Condition"])
        }
        present = {n: r for n, r in source()["Resources"].items() if n not in self._absent}
        self.resources = self._render(present)
        self.globals = self._render(source()["Globals"]["Function"])
        self.outputs = {
            name: self._render(output["Value"])
            for name, output in source()["Outputs"].items()
            if "Condition" not in output or self._holds(output["Condition"])
        }

    def __getitem__(self, name):
        return self.resources[name]["Properties"]

    def of_type(self, kind):
        return {name: self[name] for name, r in self.resources.items() if r["Type"] == kind}

    @property
    def functions(self):
        return self.of_type("AWS::Serverless::Function")

    def grants(self, function):
        """Each (action, resource) that a function's policies allow."""
        if "Role" in self[function]:
            role = self[self[function]["Role"].removesuffix(".Arn")]
            ours = [name for name in role["ManagedPolicyArns"] if name in self.resources]
            policies = ours + [policy["PolicyDocument"] for policy in role["Policies"]]
        else:
            policies = self[function]["Policies"]
        documents = [self[p]["PolicyDocument"] if isinstance(p, str) else p for p in policies]
        return {grant for document in documents for grant in grants_of(document)}

    def allows(self, function, action, resource):
        return any(
            fnmatchcase(action, a) and fnmatchcase(resource, r) for a, r in self.grants(function)
        )

    def _holds(self, condition):
        return self._render(source()["Conditions"][condition])

    def _name(self, name):
        assert name.partition(".")[0] not in self._absent, f"{name} is used but not made"
        return self._parameters.get(name, name)

    def _render(self, node):
        match node:
            case {"Fn::If": [condition, yes, no]}:
                return self._render(yes if self._holds(condition) else no)
            case {"Condition": str(condition)} if len(node) == 1:
                return self._holds(condition)
            case {"Ref": "AWS::NoValue"}:
                return _NO_VALUE
            case list():
                return [value for value in map(self._render, node) if value is not _NO_VALUE]
            case dict():
                values = {key: self._render(value) for key, value in node.items()}
                return self._call({k: v for k, v in values.items() if v is not _NO_VALUE})
        return node

    def _call(self, node):
        def substitute(text, known):
            return re.sub(r"\$\{(.+?)\}", lambda m: str(known.get(m[1], self._name(m[1]))), text)

        functions = {
            "Ref": self._name,
            "Fn::GetAtt": lambda parts: self._name(".".join(parts)),
            "Fn::Sub": lambda a: substitute(a, {}) if isinstance(a, str) else substitute(*a),
            "Fn::Split": lambda a: a[1].split(a[0]) if isinstance(a[1], str) else node,
            "Fn::Select": lambda a: (
                a[1][a[0]] if a[0] < len(a[1]) and isinstance(a[1], list) else node
            ),
            "Fn::FindInMap": lambda a: source()["Mappings"][a[0]][a[1]][a[2]],
            "Fn::Equals": lambda a: a[0] == a[1],
            "Fn::Not": lambda a: not a[0],
            "Fn::Or": any,
        }
        name = next(iter(node), None)
        return functions[name](node[name]) if name in functions else node


def grants_of(document):
    return {
        (action, resource)
        for statement in document["Statement"]
        if statement["Effect"] == "Allow"
        for action in _listed(statement["Action"])
        for resource in _listed(statement["Resource"])
    }


def _listed(value):
    return value if isinstance(value, list) else [value]
