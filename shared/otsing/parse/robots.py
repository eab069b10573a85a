"""robots.txt by RFC 9309. Protego matches the paths; this module holds it to the RFC's groups."""

import re
from dataclasses import dataclass
from urllib.parse import quote_from_bytes

from protego import Protego

MAX_BYTES = 512 * 1024  # RFC 9309, 2.5: at least 500 KiB must be read

_BOM = re.compile(rb"\A\xef(?:\xbb\xbf?)?")  # editors have been seen to leave a part of one
_PRINTABLE = bytes(range(0x20, 0x7F)) + b"\t"
_AGENT = re.compile(r"user[- ]?agent\b\s*:?\s*(\*(?!\S)|\*?[a-z_-]*)", re.IGNORECASE)
# Other records must not end a group (2.2.4). "Disallow" is known in its common misspellings.
_RULE = re.compile(r"allow|di[as]+l+[ao]w", re.IGNORECASE)
_OTHER = re.compile(r"crawl[- ]delay|site-?map", re.IGNORECASE)
_HIGH_OCTET = re.compile(r"%([89a-f][0-9a-f])", re.IGNORECASE)
_MAX_WILDCARDS = 3  # of one rule, that are tried as the start of the query
_US = "us"


@dataclass(frozen=True)
class Rules:
    """What one robots.txt asks of one robot."""

    _parsed: Protego

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(_comparable(url), _US)

    @property
    def delay(self) -> float | None:
        return self._parsed.crawl_delay(_US)

    @property
    def sitemaps(self) -> tuple[str, ...]:
        return tuple(self._parsed.sitemaps)


def parse(body: bytes, name: str) -> Rules:
    """The rules for the robot with this product token. What cannot be read is skipped."""
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):  # as Notepad saves "Unicode"
        body = body[: 2 * MAX_BYTES].decode("utf-16", "replace").encode()
    lines = _BOM.sub(b"", body[:MAX_BYTES]).splitlines()
    if len(body) > MAX_BYTES:
        del lines[-1]  # half a rule would match more than the whole of it
    # Paths are compared as octets (2.2.2), so nothing is decoded.
    records = (quote_from_bytes(line, _PRINTABLE).strip() for line in lines)
    return Rules(Protego.parse("\n".join(_restated(record, name) for record in records)))


def _comparable(text: str) -> str:
    """A URL or a rule, with what Protego leaves out of 2.2.2.

    In a query, "/" and "%2F" are one. Octets over 127 are kept from being read as UTF-8, which
    would make all invalid ones equal, and half a character match nothing.
    """
    path, mark, query = text.partition("?")
    whole = path + mark + query.replace("/", "%2F")
    return _HIGH_OCTET.sub(lambda octet: f"%25{octet[1].upper()}", whole) if "%" in whole else whole


def _readings(rule: str) -> list[str]:
    """The rule, and the same where a `*` reaches into the query, if a slash comes after it."""
    path = rule.partition("#")[0].partition("?")[0]
    stars = [at for at, mark in enumerate(path[: path.rfind("/") + 1]) if mark == "*"]
    return [rule, *(f"{rule[:at]}*?{rule[at:]}" for at in stars[:_MAX_WILDCARDS])]


def _restated(record: str, name: str) -> str:
    """Protego would take `Otsing` for `OtsingBot`, and not `OtsingBot/1.0`; 2.2.1 wants tokens."""
    agent = _AGENT.match(record)
    if agent is None:
        if _RULE.match(record):
            return "\n".join(map(_comparable, _readings(record)))
        return record if _OTHER.match(record) else ""
    if agent[1] == "*":
        return "User-agent: *"
    return f"User-agent: {_US if agent[1].lstrip('*').lower() == name.lower() else 'another'}"
