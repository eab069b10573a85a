"""/mcp, through the official client and as plain JSON-RPC."""

import asyncio
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.access import tokens
from otsing.model.page import Page
from otsing.web import events
from otsing.web.mcp import page_text
from tests.support.stored import store


def post(site, body, headers=None):
    sent = body if isinstance(body, bytes) else json.dumps(body).encode()
    return site.send(events.with_body(events.get("/mcp", None, headers), "POST", sent))


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


def call(site, tool, headers=None, /, **arguments):
    result = post(site, rpc("tools/call", name=tool, arguments=arguments), headers).json["result"]
    return result["content"][0]["text"] if result["isError"] else result["structuredContent"]


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_client_searches_and_reads(site, mode, revision):
    from mcp import Client  # slow to import, and so not while the tests are collected

    async def talk():
        async with Client(f"{site.url}/mcp", mode=mode) as client:
            tools = (await client.list_tools()).tools
            found = await client.call_tool("search", {"query": "how do I renew a book?"})
            url = found.structured_content["results"][0]["url"]
            read = await client.call_tool("fetch", {"url": url})
            refused = await client.call_tool("fetch", {"url": "http://nowhere.test/"})
            return client.protocol_version, tools, read, refused

    spoken, (search, fetch), read, refused = asyncio.run(talk())
    assert (spoken, search.name, fetch.name) == (revision, "search", "fetch")
    assert search.annotations.read_only_hint and fetch.annotations.read_only_hint
    assert search.input_schema["properties"]["section"]["enum"] == ["Ehitus", "Uudised"]
    assert read.structured_content["title"] == "Common questions"
    assert "choose Renew" in json.loads(read.content[0].text)["text"]
    assert refused.is_error


@pytest.mark.parametrize(
    ("arguments", "same"),
    [
        ({"query": "šokloaad", "site": None}, {"q": "šokloaad"}),
        ({"query": "katus", "section": "Uudised"}, {"q": "katus", "section": "Uudised"}),
        (
            {"query": "katus", "site": "katus.test", "page": 2},
            {"q": "katus site:katus.test", "page": 2},
        ),
        ({"query": "katus", "lang": "et", "filetype": "pdf"}, {"q": "katus lang:et filetype:pdf"}),
        (
            {"query": "hours", "after": "2019-03-01", "sort": "date"},
            {"q": "hours published_after:2019-03-01", "sort": "date"},
        ),
    ],
)
def test_search_gives_what_match_auto_gives(site, arguments, same):
    found = call(site, "search", **arguments)
    answer = site.get("/api/search", match="auto", size=10, **same).json
    assert found["total"] == answer["total"] > 0
    assert [each["url"] for each in found["results"]] == [each["url"] for each in answer["results"]]


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("search", {}, "nothing to look for"),
        ("search", {"query": "x", "langauge": "et"}, "parameter langauge"),
        ("search", {"query": "x", "section": "None"}, "Ehitus, Uudised"),
        ("search", {"query": "x", "site": "a b"}, "needs a domain"),
        ("fetch", {"url": "http://katus.test/", "part": 2}, "ends with part 1"),
        ("fetch", {"url": "http://shy.test/"}, "no copy"),
        ("fetch", {"url": "file:///page"}, "no copy"),
    ],
)
def test_a_mistake_is_told_to_the_model(site, tool, arguments, said):
    assert said in call(site, tool, **arguments)


def test_fetch_gives_the_main_text_of_pages_and_files(site):
    text = call(site, "fetch", url="http://lively.test/")["text"]
    assert "wombat digs deep" in text and "location" not in text
    [file] = call(site, "search", query="hinnakiri", filetype="pdf")["results"]
    assert file["fetchable"]
    assert "hinnakiri" in call(site, "fetch", url=file["url"])["text"].lower()


def test_a_private_page_is_read_only_by_its_audience_and_in_parts(new_site):
    url, lines = "http://inner.test/", [f"Line {number} of the minutes." for number in range(999)]
    body = "".join(f"<p>{line}" for line in lines).encode()
    store(new_site.connections, Page(url, body, {"content-type": "text/html"}, audience="staff"))
    assert "no copy" in call(new_site, "fetch", url=url)

    def bearer(issued):
        token, _ = tokens.issue(new_site.connections.rows, ["staff"], issued, 600)
        return {"Authorization": f"Bearer {token}"}

    headers = bearer(time.time())
    parts = [call(new_site, "fetch", headers, url=url, part=part) for part in (1, 2, 3)]
    assert {part["parts"] for part in parts} == {3}
    assert "".join(part["text"] for part in parts).split("\n") == lines
    assert post(new_site, rpc("ping"), bearer(time.time() - 9000)).status == 401


def test_hiding_cached_copies_takes_fetch_away(new_site):
    site = new_site.set(site={"hide": ["cache"]})
    assert [tool["name"] for tool in post(site, rpc("tools/list")).json["result"]["tools"]] == [
        "search"
    ]
    assert post(site, rpc("tools/call", name="fetch")).json["error"]["code"] == -32602


LATEST = {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}


@pytest.mark.parametrize(
    ("body", "headers", "status", "code"),
    [
        (b"{", {}, 400, -32700),
        (b"[" * 9000, {}, 400, -32700),
        (b" " * 70_000, {}, 413, -32600),
        ([], {}, 400, -32600),
        ({"jsonrpc": "2.0", "id": 1}, {}, 400, -32600),
        (rpc("ping") | {"params": [1]}, {}, 400, -32600),
        (rpc("resources/list"), {}, 200, -32601),
        (rpc("tools/call", name=["search"]), {}, 200, -32602),
        (rpc("ping"), {"Origin": "http://other.test"}, 403, -32600),
        (rpc("ping"), {"MCP-Protocol-Version": "1999-01-01"}, 400, -32022),
        (rpc("tools/list", _meta=LATEST), {"MCP-Protocol-Version": "2026-07-28"}, 400, -32020),
    ],
)
def test_a_bad_message_gets_its_json_rpc_error(site, body, headers, status, code):
    answer = post(site, body, headers)
    assert (answer.status, answer.json["error"]["code"]) == (status, code)


def test_there_is_no_session_and_no_stream(site):
    greeting = post(site, rpc("initialize", protocolVersion="2025-03-26"))
    assert greeting.json["result"]["protocolVersion"] == "2025-03-26"
    assert "mcp-session-id" not in map(str.lower, greeting.headers)
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert post(site, notification).status == 202
    assert post(site, [notification, rpc("ping")]).json == [
        {"jsonrpc": "2.0", "id": 7, "result": {}}
    ]
    assert site.get("/mcp").status == site.get("/mcp", method="DELETE").status == 405


def test_an_index_that_is_down_is_not_named(site_with_index_down):
    assert call(site_with_index_down, "search", query="x").startswith("The index is not answering")


@given(st.lists(st.tuples(st.sampled_from("a \n"), st.integers(0, 15_000)), max_size=6))
def test_the_parts_are_the_text(runs):
    text = "".join(letter * count for letter, count in runs)
    parts = page_text.parts(text)
    assert "".join(parts) == text
    assert max(map(len, parts)) <= page_text.PART_CHARACTERS
