"""One HTTP request to the site, with the stores and settings that its view needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from otsing.index.index import PageIndex
from otsing.model.settings import Settings
from otsing.search.ranking.scoring import Reranker
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows
from otsing.web.errors import bad_parameter
from otsing.web.events import Event

Form = TypeVar("Form", bound=BaseModel)


@dataclass(frozen=True)
class HttpRequest:
    index: PageIndex
    rows: Rows
    pages: PageStore
    settings: Settings
    reranker: Callable[[], Reranker | None]  # call it only to search: it may load a model
    method: str
    route: str  # the path within the site, such as /api/search
    path: str  # the path as the browser has it, with any stage or base path
    parameters: Mapping[str, str]
    headers: Mapping[str, str]  # names in lower case

    @classmethod
    def of(
        cls,
        event: Event,
        index: PageIndex,
        rows: Rows,
        pages: PageStore,
        settings: Settings,
        reranker: Callable[[], Reranker | None],
    ) -> "HttpRequest":
        # A custom domain leaves its base path in `path`, but not in the resource or the proxy.
        proxy = (event.get("pathParameters") or {}).get("proxy")
        route = f"/{proxy}" if proxy else "/" if event.get("resource") == "/" else event["path"]
        return cls(
            index,
            rows,
            pages,
            settings,
            reranker,
            method=event["httpMethod"].upper(),
            route=route.rstrip("/") or "/",
            path=(event.get("requestContext") or {}).get("path") or event["path"],
            parameters=event.get("queryStringParameters") or {},
            headers={name.lower(): value for name, value in (event.get("headers") or {}).items()},
        )

    @property
    def is_api(self) -> bool:
        return self.route.startswith("/api/") or self.route in ("/health", "/openapi.json")

    def text(self, name: str) -> str:
        return self.parameters.get(name, "").strip()

    def read(self, form: type[Form]) -> Form:
        """The parameters as a model. Empty and unknown ones are ignored."""
        try:
            return form.model_validate({k: v for k, v in self.parameters.items() if v.strip()})
        except ValidationError as error:
            raise bad_parameter(error) from None

    def link(self, to: str = "", /, **parameters: object) -> str:
        """A relative link to a page of the site, so that it holds behind any stage or proxy."""
        given = {name: value for name, value in parameters.items() if value not in (None, "")}
        return self._path_to_root + to + (f"?{urlencode(given)}" if given else "")

    def link_here(self, **changes: object) -> str:
        """A link to this page with some parameters changed. None removes one."""
        return self.link(self.route[1:], **{**self.parameters, "hl": None, **changes})

    @property
    def home(self) -> str:
        """The site's absolute address, ending in a slash."""
        scheme = "https" if self.headers.get("x-forwarded-proto") == "https" else "http"
        return f"{scheme}://{self.headers.get('host', 'localhost')}{self.prefix}/"

    @property
    def prefix(self) -> str:
        """The stage or base path, as in /Prod, or nothing."""
        return self.path.rstrip("/").removesuffix(self.route.rstrip("/"))

    @cached_property
    def _path_to_root(self) -> str:
        if self.route == "/" and not self.path.endswith("/"):  # as in /Prod
            return f"./{self.path.rpartition('/')[2]}/"
        slashes_after = len(self.path) - len(self.path.rstrip("/"))
        return "../" * (self.route.rstrip("/").count("/") + slashes_after - 1) or "./"
