"""The parameters of one search, as the API and the command take them."""

from collections.abc import Mapping
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from otsing.model.settings import SearchSettings, Settings
from otsing.search.limits import DEPTH, MAX_CHARACTERS, MAX_SIZE, BadQuery, Fault

__all__ = ["BadQuery", "Match", "Model", "Request", "read"]


class Model(StrEnum):
    WEB = "web"
    BM25 = "bm25"
    VSM = "vsm"
    BOOLEAN = "boolean"


class Match(StrEnum):
    ALL = "all"
    ANY = "any"


class Request(BaseModel):
    model_config = ConfigDict(frozen=True)

    q: str = Field(description=f"The query, of at most {MAX_CHARACTERS:,} characters.")
    page: int = Field(default=1, ge=1, le=DEPTH, description="The page of results, from 1.")
    size: int = Field(default=20, ge=1, le=MAX_SIZE, description="Results on a page.")
    model: Model = Field(default=Model.WEB, description="How results are ranked.")
    match: Match | None = Field(
        default=None,
        description="Whether plain words are all needed. Default: any for bm25 and vsm, else all.",
    )
    per_site: int = Field(
        default=SearchSettings().per_site,
        ge=0,
        description="Most results from one site in the whole list; 0 is no limit.",
    )
    explain: bool = Field(default=False, description="Say what made up each score.")

    @property
    def matching(self) -> Match:
        """The `match` that was asked for, or else the model's own."""
        return self.match or (Match.ANY if self.model in (Model.BM25, Model.VSM) else Match.ALL)


def read(parameters: Mapping[str, str], settings: Settings) -> Request:
    """A request from a query string's values. Empty and unknown parameters are passed over."""
    given = {name: value.strip().lower() for name, value in parameters.items() if value.strip()}
    query = parameters.get("q", "").encode(errors="replace").decode()  # JSON needs whole characters
    values = {"per_site": settings.search.per_site, **given, "q": query}
    try:
        return Request.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name, problem = first["loc"][0], first["msg"].removeprefix("Input ")
        raise BadQuery(Fault.BAD_PARAMETER, f"The parameter {name} {problem}.") from None
