"""Reads the addresses that an operator types, on the command line or in a file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from string import punctuation
from urllib.parse import quote

from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.errors import OtsingError

MAX_FILE_BYTES = 50_000_000
_MAX_TITLE_LINES = 10
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)
_NAME = re.compile(r"([a-z0-9_-]+\.)*[a-z0-9-]+\.?(:\d+)?|\[.*")
_CREDENTIALS = re.compile(r"https?://[^/?#\s]*@|(?!mailto:)[\w.%-]+:[^/\s]*@", re.I)
_TOP_LEVEL = re.compile(r"\.([a-z]{2,}|xn--[a-z0-9-]+)\.?$")


def url(text: str) -> str:
    """The kept form of a URL, which may lack its scheme."""
    text = text.strip()
    whole = _SCHEME.match(text) is not None
    kept = urls.normalise(text if whole else f"http://{text}")
    if not kept and len(quote(text, safe=punctuation)) > urls.MAX_LENGTH - len("http://"):
        raise OtsingError(
            f"{text[:60]!r}... is over the limit of {urls.MAX_LENGTH:,} characters for a URL;"
            " name a shorter one."
        )
    spelt = re.match(r"https?://[^/]", text, re.IGNORECASE) if whole else "@" not in text
    if not kept or not spelt or not _NAME.fullmatch(urls.host(kept)):
        raise OtsingError(
            f"{text[:200]!r} is not a web address; write it as https://example.ee/ or example.ee."
        )
    return kept


def is_host(text: str) -> bool:
    return "/" not in text.strip().rstrip("/") and "?" not in text


def spellings(text: str) -> list[str]:
    """The URLs that a typed address may mean: both schemes, where it names none."""
    kept = url(text)
    if _SCHEME.match(text.strip()):
        return [kept]
    both = [url(f"https://{text.strip()}"), kept]
    return both[::-1] if _is_local(urls.host(kept)) else both


def seeds(text: str, *, vouched: bool = True) -> list[Seed]:
    """The seeds for a typed address. A bare domain name is tried four ways.

    Nobody has `vouched` for a name in a list, whose owner could point it at a private address.
    """
    if _CREDENTIALS.match(text.strip()):
        raise _credentials_refused("A seed")
    kept, written = url(text), text.strip()
    host = urls.host(kept)
    if _SCHEME.match(written):
        return [Seed(kept)]
    if _is_local(host):
        return [Seed(url(f"https://{written}") if urls.port(kept) == 443 else kept)]
    if not _TOP_LEVEL.search(host):
        raise OtsingError(f"{written!r} is not a domain name; write a full URL, with http://.")
    via = host if is_host(written) else kept.removeprefix("http://")
    found = [Seed(each, named=vouched, via=via) for each in spellings(written)]
    if is_host(written) and host == urls.site(host):
        found += [Seed(each, named=False, via=via) for each in spellings(f"www.{host}")]
    return found


def all_seeds(
    addresses: Sequence[str], seed_file: Path | None, encoding: str | None = None
) -> list[Seed]:
    """Of a file and of typed addresses. A typed one takes the place of the same one in the file."""
    typed = [seed for address in addresses for seed in seeds(address)]
    listed = read_seeds(seed_file.expanduser(), encoding) if seed_file else []
    return list({seed.url: seed for seed in [*listed, *typed]}.values())


def read_seeds(path: Path, encoding: str | None = None) -> list[Seed]:
    """One address a line. Comments, a title, a header and other columns are skipped."""
    from otsing.storage.text_files import read_text

    found: list[Seed] = []
    heading: list[str] = []
    for number, line in enumerate(read_text(path, MAX_FILE_BYTES, encoding).split("\n"), 1):
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        cells = _cells(line, heading[-1] if heading else "")
        if any(map(_CREDENTIALS.match, cells)):
            raise _credentials_refused(f"{path}, line {number},")
        row = list(_row_seeds(cells))
        if row or not cells:
            found += row
        elif not found and len(heading) < _MAX_TITLE_LINES and "://" not in line:
            heading.append(line)
        else:
            raise OtsingError(
                f"{path}, line {number}: {line[:200]!r} is not a URL or a domain name;"
                " mend it, or begin it with #."
            )
    if not found:
        raise OtsingError(f"{path} has no URL or domain name; write one on each line.")
    return found


def _credentials_refused(where: str) -> OtsingError:
    """The address is not repeated, since it may hold a password."""
    return OtsingError(
        f"{where} has a user name or password in its URL, which the robot never sends;"
        " take it out, and give it under [[logins]] in the settings."
    )


def _cells(line: str, header: str) -> list[str]:
    """A comma or semicolon may belong to a URL, unless the header shows that it parts columns."""
    columns = "".join(mark for mark in ",;" if mark in header)
    parting = r"\t|[,;](?=\s|$|[,;]|https?://)" + (f"|[{columns}]" if columns else "")
    cells = []
    for quoted, bare in re.findall(r'"([^"]*)"|([^"]+)', line):
        for cell in [quoted] if quoted else re.split(parting, bare):
            cells += re.split("[,;]", cell) if re.match(r"(\w+://)?[^/]*[,;]", cell) else [cell]
    return [cell.strip() for cell in cells if cell.strip()]


def _row_seeds(cells: list[str]) -> Iterator[Seed]:
    for cell in cells:
        words = cell.split()
        for address in words if all("." in word for word in words) else words[: "://" in words[0]]:
            if re.search(r"[^\d.]|(\d+\.){3}", address):  # a row number would pass for an address
                with suppress(OtsingError):
                    yield from seeds(address, vouched=False)


def _is_local(host: str) -> bool:
    """An address, localhost or a name with a port is one server, and is not guessed at."""
    name = urls.host_name(host)
    with suppress(ValueError):
        return bool(ip_address(name.strip("[]")))
    return name != host or name == "localhost"
