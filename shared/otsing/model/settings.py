"""The one validated model of the settings, for the TOML file and the stack alike."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from enum import StrEnum
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from ada_url import URL
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from otsing.model import urls
from otsing.model.errors import OtsingError

MAX_FILE_BYTES = 300_000  # the settings are kept as one row of the table
MAX_SYNONYMS = 20  # in one group
MAX_SECTION_SITES = 100

_FETCHES_PER_PAGE = 5  # redirects, errors and noindex pages take the other four
_SPARE_FETCHES = 200  # so that sitemaps cannot use up a very small budget

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEK: tuple[Day, ...] = get_args(Day)
_DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOST_AND_PORT = re.compile(r"(\[[0-9a-f:.]+\]|[^\s:/\[\]]+)(?::(\d{1,5}))?", re.IGNORECASE)


class Order(StrEnum):
    BFS = "bfs"
    DFS = "dfs"
    BACKLINKS = "backlinks"
    FORWARD_LINKS = "forward-links"
    LOCATION = "location"
    SIMILARITY = "similarity"
    PAGERANK = "pagerank"


def _folded(value: object) -> object:
    return value.strip().lower().replace("_", "-") if isinstance(value, str) else value


def _day(value: object) -> object:
    return str(_folded(value))[:3] if _folded(value) in _DAY_NAMES else _folded(value)


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _domain(text: str) -> str:
    name = text.strip().removeprefix("*").strip(".")
    try:
        url = URL(name if "://" in name else f"http://{name}")
    except ValueError:
        raise ValueError(f"{text!r} is not a domain name, such as ee or example.ee") from None
    if url.pathname != "/" or url.port or "*" in url.hostname:
        raise ValueError(f"{text!r} is more than a domain name; leave out any port, path or *")
    return url.hostname


def _network(value: object) -> object:
    return ip_network(value.strip(), strict=False) if isinstance(value, str) else value


def _endpoint(text: str) -> str:
    match = _HOST_AND_PORT.fullmatch(text.strip())
    if not match or not 0 < int(match[2] or 1) < 65536:
        raise ValueError(f"{text!r} is not HOST or HOST:PORT")
    return URL(f"http://{match[1]}").hostname + (f":{match[2]}" if match[2] else "")


def _pattern(text: str) -> str:
    if re.search(r"\\|^\^|(^|/)\.[*+]", text):
        raise ValueError("it looks like a regular expression; only * and a final $ are special")
    if not text.strip():
        raise ValueError("an empty pattern would exclude everything")
    return text.strip()


def _url(text: str) -> str:
    if url := urls.normalise(text.strip()):
        return url
    raise ValueError("it is not a whole web address, such as https://example.ee/fees")


def _site_prefix(text: str) -> str:
    """A domain with an optional port and path, as `site:` takes it."""
    text = text.strip()
    url = urls.normalise(text if "://" in text else f"http://{text.lstrip('*.')}")
    if not url or not re.fullmatch(r"[\w.:\[\]-]+", urls.host(url)):
        raise ValueError("it is not a domain or an address, such as example.ee/library/")
    return text


def _phrase(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise ValueError("it has no word in it")
    return " ".join(text.split())


def _synonym_group(phrases: tuple[str, ...]) -> tuple[str, ...]:
    if not 2 <= len(phrases) <= MAX_SYNONYMS:
        raise ValueError(
            f'a group has 2 to {MAX_SYNONYMS} synonyms, as in synonyms = [["fee", "tuition"]]'
        )
    return phrases


_Phrases = Annotated[
    tuple[Annotated[str, Field(max_length=200), AfterValidator(_phrase)], ...],
    BeforeValidator(_listed),
]
_SitePrefixes = Annotated[
    tuple[Annotated[str, AfterValidator(_site_prefix)], ...],
    BeforeValidator(_listed),
    Field(min_length=1, max_length=MAX_SECTION_SITES),
]
_Endpoint = Annotated[str, AfterValidator(_endpoint)]
_Networks = Annotated[
    tuple[Annotated[IPv4Network | IPv6Network, BeforeValidator(_network)], ...],
    BeforeValidator(_listed),
]
_Texts = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], BeforeValidator(_listed)]
_Patterns = Annotated[
    tuple[Annotated[str, AfterValidator(_pattern)], ...], BeforeValidator(_listed)
]
_Domains = Annotated[tuple[Annotated[str, AfterValidator(_domain)], ...], BeforeValidator(_listed)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class RobotSettings(_Section):
    # RFC 9309 section 2.2.1: a product token has only letters, "_" and "-".
    name: str = Field(default="OtsingBot", pattern=r"^[A-Za-z_-]+$", max_length=64)
    contact: str = Field(default="", pattern=r"^[^\x00-\x1f\x7f]*$", max_length=200)
    addresses: _Texts = ()  # where the robot's requests come from, for its page

    @property
    def user_agent(self) -> str:
        return f"{self.name}/1.0" + (f" (+{self.contact})" if self.contact else "")


class CrawlSettings(_Section):
    delay: float = Field(default=1.0, ge=0, le=86_400)
    timeout: float = Field(default=30, gt=0, le=120)
    order: Annotated[Order, BeforeValidator(_folded)] = Order.BFS
    topic: str = Field(default="", max_length=1000)
    preferred_endings: _Domains = ("com",)  # for the location order
    max_pages: int = Field(default=0, ge=0)
    max_pages_per_host: int = Field(default=100_000, ge=0)
    max_fetches_per_host: int | None = Field(default=None, ge=0)  # None: see `fetch_budget`
    max_urls_per_host: int = Field(default=1_000_000, ge=0)
    max_hosts_per_domain: int = Field(default=5000, ge=0)
    max_per_address: int = Field(default=4, ge=1, le=1000)
    max_mbit_per_s: float = Field(default=0, ge=0)
    refresh_days: float = Field(default=30, gt=0, le=3650)
    remove_after_failures: int = Field(default=3, ge=1)
    remove_after_days: float = Field(default=7, ge=0)
    days: Annotated[
        tuple[Annotated[Day, BeforeValidator(_day)], ...],
        BeforeValidator(_listed),
        Field(min_length=1),
    ] = WEEK

    @property
    def fetch_budget(self) -> int:
        """How many of a host's URLs may be fetched, be they pages or not. 0 is no limit."""
        if self.max_fetches_per_host is not None:
            return self.max_fetches_per_host
        pages = min(filter(None, (self.max_pages, self.max_pages_per_host)), default=0)
        return pages and _FETCHES_PER_PAGE * pages + _SPARE_FETCHES


class ScopeSettings(_Section):
    domains: _Domains = ()
    networks: _Networks = ()
    exclude: _Patterns = ()
    allow_private: _Networks = ()


class Pin(_Section):
    """A page that comes first for some queries."""

    queries: Annotated[_Phrases, Field(min_length=1)]
    url: Annotated[str, AfterValidator(_url)]


class SearchSettings(_Section):
    per_site: int = Field(default=2, ge=0)
    semantic: bool = False
    semantic_model: str = Field(  # its name on the model hub, or a folder
        default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", min_length=1
    )
    synonyms: tuple[Annotated[_Phrases, AfterValidator(_synonym_group)], ...] = ()
    pins: tuple[Pin, ...] = ()


class SiteSettings(_Section):
    name: str = Field(default="Otsing", min_length=1, max_length=60)
    cors_origins: _Texts = ()  # other sites that may call the API; "*" is all


class Settings(_Section):
    robot: RobotSettings = RobotSettings()
    crawl: CrawlSettings = CrawlSettings()
    scope: ScopeSettings = ScopeSettings()
    connect_to: dict[_Endpoint, _Endpoint] = {}
    search: SearchSettings = SearchSettings()
    sections: dict[Annotated[str, Field(min_length=1, max_length=60)], _SitePrefixes] = {}
    site: SiteSettings = SiteSettings()

    def overridden(self, crawl: Mapping[str, object]) -> "Settings":
        """These settings with some of [crawl] replaced, as a command's flags do."""
        values = self.model_dump()
        return validate(values | {"crawl": values["crawl"] | dict(crawl)}, "The options")


def load(path: Path) -> Settings:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise OtsingError(f"{path} is over {MAX_FILE_BYTES:,} bytes; shorten its lists.")
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise OtsingError(f"Cannot read the settings in {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise OtsingError(f"{path} is not UTF-8, as TOML must be; save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise OtsingError(f"{path} is not valid TOML: {error}. Mend that line.") from None
    return validate(values, str(path))


def validate(values: Mapping[str, Any], source: str) -> Settings:
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        raise OtsingError(f"{source}: {_explain(error.errors()[0])}") from None
    if settings.crawl.order is Order.SIMILARITY and not settings.crawl.topic.strip():
        raise OtsingError(f"{source}: the similarity order needs a topic; set crawl.topic.")
    return settings


def _explain(error: ErrorDetails) -> str:
    name = ".".join(part for part in error["loc"] if isinstance(part, str) and part != "[key]")
    if error["type"] == "missing":
        return f"{name} is missing; add it."
    if error["type"] != "extra_forbidden":
        problem = error["msg"].removeprefix("Value error, ")
        return f"{name} cannot be {error['input']!r}: {problem[0].lower()}{problem[1:]}."
    known = [
        f"{section}.{key}" if key else section
        for section, keys in Settings().model_dump().items()
        for key in ("", *keys)
    ]
    misplaced = [each for each in known if each.endswith("." + name.rpartition(".")[2].lower())]
    alike = misplaced or difflib.get_close_matches(name.lower(), known, n=1)
    return f"{name} is not a setting; " + (f"did you mean {alike[0]}?" if alike else "remove it.")
