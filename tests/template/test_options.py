"""What each parameter changes. Rendering also fails if a resource that is left out is used."""

import re

import pytest

from tests.template.rendering import Template, source

AUTHORIZER = "arn:aws:lambda:eu-north-1:111122223333:function:staff"


def operations(template):
    paths = template["Api"]["DefinitionBody"]["paths"]
    return [operation for methods in paths.values() for operation in methods.values()]


def index_rights(template):
    grants = {grant for name in template.functions for grant in template.grants(name)}
    return {resource.partition(":domain/")[2] for action, resource in grants if action[:3] == "es:"}


def test_by_default_the_site_is_open_and_nothing_is_in_a_network(template):
    assert not any(operation["security"] for operation in operations(template))
    assert not any("VpcConfig" in function for function in template.functions.values())


def test_an_authoriser_guards_every_route():
    template = Template(AuthorizerArn=AUTHORIZER)
    [(name, scheme)] = template["Api"]["DefinitionBody"]["components"]["securitySchemes"].items()
    assert AUTHORIZER in scheme["x-amazon-apigateway-authorizer"]["authorizerUri"]
    assert all(operation["security"] == [{name: []}] for operation in operations(template))
    assert template["Api"]["AlwaysDeploy"]


def test_subnets_take_the_robot_alone():
    template = Template(RobotSubnets="subnet-1,subnet-2", RobotSecurityGroups="sg-1")
    networks = {name: f["VpcConfig"] for name, f in template.functions.items() if "VpcConfig" in f}
    assert networks == {
        "FetchFunction": {"SubnetIds": ["subnet-1", "subnet-2"], "SecurityGroupIds": ["sg-1"]}
    }


def test_your_own_endpoint_replaces_the_domain():
    template = Template(OpenSearchEndpoint="https://search.example")
    assert "Domain" not in template.resources
    assert template.outputs["OpenSearchUrl"] == "https://search.example"
    assert index_rights(template) == set()


@pytest.mark.parametrize(
    ("parameters", "given"),
    [
        ({"OpenSearchEndpoint": "https://me:s3cret@search.example:9200"}, "me:s3cret"),
        (
            {"OpenSearchEndpoint": "https://search.example:9200", "OpenSearchSecret": "s3cret"},
            "{{resolve:secretsmanager:s3cret}}",
        ),
    ],
)
def test_a_password_reaches_the_functions_and_no_output(parameters, given):
    template = Template(**parameters)
    variables = template.globals["Environment"]["Variables"]
    assert variables["OTSING_OPENSEARCH_URL"] == f"https://{given}@search.example:9200"
    assert template.outputs["OpenSearchUrl"] == "https://search.example:9200"
    assert "s3cret" not in str(template.outputs)


def test_an_endpoint_whose_password_could_not_be_cut_off_is_refused():
    pattern = source()["Parameters"]["OpenSearchEndpoint"]["AllowedPattern"]
    assert re.fullmatch(pattern, "https://me:a%40b@search.example/path")
    assert not re.fullmatch(pattern, "https://me:a@b@search.example")
    assert not re.fullmatch(pattern, "https://me:a://b@search.example")


def test_your_own_domain_gets_the_rights():
    template = Template(OpenSearchEndpoint="https://search.example", OpenSearchDomainName="ours")
    assert {resource.partition("/")[0] for resource in index_rights(template)} == {"ours"}


@pytest.mark.parametrize(("nodes", "zones"), [(1, None), (2, 2), (3, 3), (4, 2), (6, 3), (9, 3)])
def test_nodes_are_spread_evenly_over_zones(nodes, zones):
    cluster = Template(OpenSearchInstanceCount=nodes)["Domain"]["ClusterConfig"]
    assert cluster["ZoneAwarenessEnabled"] == (nodes > 1)
    assert cluster.get("ZoneAwarenessConfig", {}).get("AvailabilityZoneCount") == zones


def test_duckdb_needs_no_athena():
    template = Template(LinkEngine="duckdb")
    assert not template.of_type("AWS::Athena::WorkGroup")
    assert not any(template["RankFunction"]["Environment"]["Variables"].values())
    services = {action.partition(":")[0] for action, _ in template.grants("RankFunction")}
    assert services == {"dynamodb", "logs", "s3", "sqs"}


def test_search_is_throttled_and_can_be_capped(template):
    [limits] = template["Api"]["MethodSettings"]
    assert (limits["ThrottlingRateLimit"], limits["ThrottlingBurstLimit"]) == ("50", "100")
    assert "ReservedConcurrentExecutions" not in template["SearchFunction"]
    assert Template(SearchConcurrency=20)["SearchFunction"]["ReservedConcurrentExecutions"] == "20"


def test_a_dual_stack_domain_is_reached_by_its_second_endpoint():
    template = Template(OpenSearchIpAddressType="dualstack")
    assert template["Domain"]["IPAddressType"] == "dualstack"
    assert template.outputs["OpenSearchUrl"] == "https://Domain.DomainEndpointV2"
