import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.parse import robots


def allows(text, path):
    body = text.encode() if isinstance(text, str) else text
    return robots.parse(body, "OtsingBot").allows("http://a.test" + path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_is_obeyed_however_it_was_saved(encoding, line_end):
    assert not allows(f"User-agent: *{line_end}Disallow: /".encode(encoding), "/page")


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("Disallow: /*s=", "/?s=x", False),
        ("Disallow: /*%2F*", "/a/b", True),
        ("Disallow: /*%2F*", "/a%2fb", False),
        ("Disallow: /go?to=https%3A%2F%2Fb.ee", "/go?to=https://b.ee/x", False),
        ("Disallow: /go?to=https://b.ee", "/go?to=https%3a%2f%2fb.ee", False),
        ("Disallow: /*%3A%2F%2F", "/go?to=https://b.ee", False),
        ("Disallow: /*http://", "/go?to=http://b.ee", False),
        ("Disallow: /*/print$", "/go?to=/a/print", False),
        ("Disallow: /*/print", "/a%2Fprint", True),
        ("Disallow: /go\nAllow: /go?to=%2Fa", "/go?to=/a", True),
        ("Disallow: /%7Ea/%62", "/~a/b", False),
        ("Disallow: /a%2Ab", "/axb", True),
        ("Disallow: /*%D0", "/%d0%b6", False),
        ("Disallow: /%F5", "/%E4", True),
        ("Disallow: /*.pdf$", "/a.pdf", False),
        ("Disallow: /*.pdf$", "/a.pdf?x", True),
        ("Disallow:", "/", True),
        ("Disallow: /A", "/a", True),
        ("Disallow: /õun", "/%C3%B5un", False),
        ("Disallow: /a\nAllow: /a/b", "/a/b", True),
        ("Disallow: /a\nAllow: /a", "/a", True),
        ("DISALOW : /a # misspelt", "/a", False),
        ("Disallow: /", "/robots.txt", True),
    ],
)
def test_the_longest_matching_rule_decides(rules, path, allowed):
    assert allows(f"User-agent: *\n{rules}", path) is allowed


def test_a_path_in_a_legacy_encoding_is_matched_by_its_octets():
    assert not allows(b"User-agent: *\nDisallow: /\xf5un\x85", "/%F5un%85")


@pytest.mark.parametrize(
    ("agent", "is_us"),
    [("otsingbot", True), ("OtsingBot/1.0", True), ("Otsing", False), ("OtsingBot-News", False)],
)
def test_a_group_is_ours_only_by_our_whole_name(agent, is_us):
    assert allows(f"User-agent: *\nDisallow: /\nUser-agent: {agent}\nDisallow:", "/") is is_us


def test_our_groups_are_merged_and_unknown_records_do_not_part_them():
    text = (
        "User-agent: OtsingBot\nClean-param: x\nUser-agent: b\nDisallow: /one\n"
        "User-agent: c\nDisallow: /theirs\nUser-agent: OtsingBot\nDisallow: /two"
    )
    assert [allows(text, path) for path in ("/one", "/two", "/theirs")] == [False, False, True]


def test_a_group_with_only_a_delay_does_not_take_the_next_ones_ban():
    assert allows("User-agent: *\nCrawl-delay: 10\n\nUser-agent: BadBot\nDisallow: /", "/")


@pytest.mark.parametrize(("written", "delay"), [("2.5", 2.5), ("-1", None), ("nan", None)])
def test_the_delay_and_the_sitemaps_are_read(written, delay):
    text = (
        f"Sitemap: /map.xml\nUser-agent: b\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: {written}"
    )
    rules = robots.parse(text.encode(), "OtsingBot")
    assert (rules.delay, rules.sitemaps) == (delay, ("/map.xml",))


def test_a_rule_that_the_size_limit_cuts_in_two_is_dropped():
    start = "User-agent: *\nDisallow: /a\n#".ljust(robots.MAX_BYTES - len("\nDisallow: /"))
    text = start + "\nDisallow: /private"
    assert (allows(text, "/a"), allows(text, "/b")) == (False, True)


PATHS = st.text("ab/", max_size=4).map("/{}".format)


@given(st.lists(st.tuples(PATHS, st.booleans()), max_size=6), PATHS)
def test_plain_rules_agree_with_the_rfc_in_one_line(rules, path):
    lines = [f"{'Allow' if allow else 'Disallow'}: {start}" for start, allow in rules]
    matching = [(len(start), allow) for start, allow in rules if path.startswith(start)]
    assert allows("\n".join(["User-agent: *", *lines]), path) is max(matching, default=(0, True))[1]
