"""The cookies of one host, by RFC 6265 section 5."""

from collections.abc import Iterable
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from otsing.model import urls

MAX_BYTES = 8000  # of all of them; many servers refuse a longer header


class _Cookie(NamedTuple):
    value: str
    secure: bool = False
    expires: int = 0  # 0: never


class CookieJar:
    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._cookies: dict[tuple[str, str], _Cookie] = {}  # by path and name, the oldest first
        for line in lines:
            path, secure, expires, name, value = (*line.split("\t", 6), "")[2:7]
            self._cookies[path, name] = _Cookie(value, secure == "TRUE", int(expires))

    def lines(self) -> tuple[str, ...]:
        """The stored form, which is Netscape's. The jar is one host's, so no domain is given."""
        return tuple(
            f"\tFALSE\t{path}\t{str(cookie.secure).upper()}\t{cookie.expires}\t{name}\t{cookie.value}"
            for (path, name), cookie in self._cookies.items()
        )

    def values(self) -> list[str]:
        return [cookie.value for cookie in self._cookies.values()]

    def pairs(self, url: str, now: float) -> list[tuple[str, str]]:
        """The names and values that go with a request, those with the longest path first."""
        asked, is_secure = _path(url), url.startswith("https:")
        by_path = sorted(self._cookies.items(), key=lambda item: -len(item[0][0]))
        return [
            (name, cookie.value)
            for (path, name), cookie in by_path
            if (asked == path or asked.startswith(path.removesuffix("/") + "/"))
            and (is_secure or not cookie.secure)
            and not 0 < cookie.expires <= now
        ]

    def update(self, url: str, set_cookie: str, now: float) -> bool:
        """Take an answer's Set-Cookie lines. Returns whether a request may now carry others."""
        before = self._live(now)
        for line in filter(str.strip, set_cookie.split("\n")):
            self._set(url, line, now)
        after = self._live(now)
        self._cookies = {key: self._cookies[key] for key in after}
        while sum(len(name + each.value) for (_, name), each in self._cookies.items()) > MAX_BYTES:
            del self._cookies[next(iter(self._cookies))]
        return after != before

    def _live(self, now: float) -> dict[tuple[str, str], str]:
        return {key: x.value for key, x in self._cookies.items() if not 0 < x.expires <= now}

    def _set(self, url: str, line: str, now: float) -> None:
        pair, *rest = line.replace("\t", " ").split(";")
        name, value = split_pair(pair)
        attributes = {
            key.strip().lower(): text.strip() for key, _, text in (x.partition("=") for x in rest)
        }
        domain = attributes.get("domain", "").lstrip(".").lower()
        if domain and not f".{urls.host_name(urls.host(url))}".endswith(f".{domain}"):
            return
        path = attributes.get("path", "")
        if not path.startswith("/"):
            path = _path(url).rpartition("/")[0] or "/"
        self._cookies.pop((path, name), None)
        self._cookies[path, name] = _Cookie(value, "secure" in attributes, _expiry(attributes, now))


def split_pair(pair: str) -> tuple[str, str]:
    """A cookie's name and value. As in browsers, one with no "=" has no name."""
    name, equals, value = pair.partition("=")
    return (name.strip(), value.strip()) if equals else ("", name.strip())


def header(pairs: Iterable[tuple[str, str]]) -> str:
    return "; ".join(f"{name}={value}" if name else value for name, value in pairs)


def _path(url: str) -> str:
    return url.removeprefix(urls.origin(url)).partition("?")[0]


def _expiry(attributes: dict[str, str], now: float) -> int:
    """In seconds since 1970, and at least 1; or 0 if it names no time."""
    age = attributes.get("max-age", "")[:12]
    if age.removeprefix("-").isdecimal():
        return max(1, int(now) + int(age) + (int(age) > 0))
    try:
        date = parsedate_tz(attributes.get("expires", "").replace("-", " "))
        return max(1, mktime_tz(date)) if date else 0
    except (ValueError, OverflowError):
        return 0
