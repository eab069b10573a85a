"""The API's answer to a search. Every key is always there, null where it does not apply."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from otsing.search.limits import DEPTH


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Listing(_Part):
    """What the catalogue says of a page."""

    title: str
    description: str
    category: str


class Reason(_Part):
    """What one part of the ranking added to a score."""

    part: str
    text: str = Field(description="In plain terms.")
    score: float


class Result(_Part):
    url: str
    site: str
    title: str
    score: float
    snippet: str = Field(description="Plain text.")
    highlights: list[tuple[int, int]] = Field(
        description="The start and end of each matched word in the snippet, in Unicode code points."
    )
    language: str | None
    modified: datetime | None = Field(description="Last-Modified, else the page's own date.")
    bytes: int | None = Field(description="Uncompressed. Null if only the catalogue has the page.")
    cached: str | None = Field(description="The cached copy, relative to the site's root.")
    catalogue: Listing | None
    more_from_site: str | None = Field(description="The query for all results from this site.")
    explanation: list[Reason] | None = Field(default=None, description="With explain=true.")


class Answer(_Part):
    query: str
    parsed: str = Field(description="How the query was read.")
    total: int = Field(description="Matches, before duplicates and the limit per site fold them.")
    page: int
    pages: int = Field(description=f"Pages that can be turned to, up to {DEPTH:,} results deep.")
    took_ms: int
    notices: list[str]
    suggestion: str | None = Field(description="The query in a likelier spelling.")
    results: list[Result]
