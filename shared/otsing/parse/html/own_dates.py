"""The dates that an HTML page gives for itself, as opposed to its comments' or other pages'."""

import re
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element, Text

from otsing.model import urls
from otsing.model.clock import DAY
from otsing.model.page import Page
from otsing.parse import datelines, dates
from otsing.parse.datelines import Kind
from otsing.parse.html.head import Head
from otsing.parse.html.layout import HEADINGS
from otsing.parse.html.structured_data import Node

# Names of meta tags, the most reliable first.
_CHANGED_METAS = """article:modified_time og:updated_time dcterms.modified dc.date.modified
    last-modified"""
_PUBLISHED_METAS = """article:published_time og:article:published_time og:published_time
    citation_publication_date citation_date dcterms.issued dc.date.issued dcterms.created
    dc.date.created datepublished pubdate publishdate publish-date publish_date parsely-pub-date
    sailthru.date"""
_VAGUE_METAS = "dcterms.date dc.date date"  # some generators put the day of the build here

_NOT_THE_PAGE = re.compile("Comment|Answer|ImageObject|WebSite|Organization|Person")  # by @type
_DATED = "time, abbr.published, [itemprop~=datePublished], [itemprop~=dateModified]"
_LABELLED = "[itemprop~=datePublished], [pubdate], [class*=publish], [class*=byline], .entry-date"
_SAYS_PUBLISHED = re.compile("publish|pubdate|created|posted", re.IGNORECASE)
_SAYS_CHANGED = re.compile("modified|updated", re.IGNORECASE)
_SAYS_EVENT = re.compile("(?:start|end)Date|dt-?(?:start|end)")
_PAGE_FOOTER = re.compile(
    "(?<!entry.)(?<!post.)(?<!article.)footer|copyright|colophon", re.IGNORECASE
)
_ABOUT_OTHERS = re.compile(
    "[ck]omm?ent(?!ary)|repl(?:y|ies)|respon(?:d|ses?(?![a-z]))|discussion|disqus|guestbook"
    "|(?<![a-z])(?:reviews|answers?|cmts?)(?![a-z])|testimonial|tweet|pingback|trackback|webmention"
    "|related|recommend|teaser|side-?bar|popular|trending|latest|recent|upcoming",
    re.IGNORECASE,
)
# A heading under which the page's own part has ended.
_OPENS_OTHERS = re.compile(
    r"""\W*(?:\w+\W+)?(?:comments?|repl(?:y|ies)|responses?|reviews|answers|thoughts\ on\ .*
        |discussion|kommentaar\w*|arvamused|комментари\w+|отзывы|komentar|kommentare|commentaires
        |comentarios|(?:related|recent|latest|more|other)\ \w+|read\ (?:also|next)|see\ also
        |upcoming\ events|loe\ (?:ka|lisaks|veel)|читайте\ также|baca\ juga)
        (?:\ (?:on|to)\ .*)?[\W\d]*""",
    re.IGNORECASE | re.VERBOSE,
)
_ANY_HEADING = ", ".join(HEADINGS)
_MAX_ELEMENTS = 30  # of each kind that are looked at
_MAX_BYLINE = 150  # characters; a date in a longer paragraph is that of its subject
_LABEL_TAGS = ("span", "b", "strong", "em", "i", "label", "dt", "th")
_MAX_LABEL = 30  # characters
_MAX_SIBLINGS = 200  # that are looked at before an element
_BUILD_SECONDS = 600  # between a generator's "now" and the time of the file that it writes
_MAX_UNLABELLED = 2  # different dates; a page with more is a calendar or a list


class OwnDates(NamedTuple):
    """Each as it is written, the most reliable first."""

    published: list[str]
    changed: list[str]


def read(document: Document, json_ld: list[Node], head: Head, page: Page) -> OwnDates:
    metas = dict(head.metas)

    def in_metas(names: str) -> list[str]:
        return [metas[name] for name in names.split() if name in metas]

    nodes = _own_nodes(json_ld, {page.url, head.canonical or page.url})
    in_body = _BodyDates(document, head.title)
    declared = [*_values(nodes, "datePublished"), *in_metas(_PUBLISHED_METAS)]
    vague = [*in_metas(_VAGUE_METAS), *_values(nodes, "dateCreated")]
    return OwnDates(
        published=[
            *(date for date in declared if not _is_of_the_build(date, page, _BUILD_SECONDS)),
            *in_body.published,
            *(date for date in vague if not _is_of_the_build(date, page, DAY)),
            *in_body.unlabelled,
        ],
        changed=[*in_metas(_CHANGED_METAS), *_values(nodes, "dateModified"), *in_body.changed],
    )


def _is_of_the_build(date: str, page: Page, seconds: float) -> bool:
    """Generators declare the build's time for a page with no date. A post shows its date too."""
    moment, sent = dates.read(date), dates.read(page.headers.get("last-modified", ""))
    return bool(moment and sent and abs((moment - sent).total_seconds()) < seconds)


def _own_nodes(nodes: list[Node], own_urls: set[str]) -> list[Node]:
    """The JSON-LD objects that date the page."""
    dated = [
        node
        for node in nodes
        if any(name.startswith("date") for name in node)
        and not _NOT_THE_PAGE.search(str(node.get("@type")))
    ]
    # A WebPage object often has the date of the site's template, and the article's is the true one.
    dated.sort(key=lambda node: node.get("@type") == "WebPage")
    addresses = [_address(node) for node in dated]
    if len(set(addresses) - {None}) <= 1:
        return dated
    return [node for node, url in zip(dated, addresses, strict=True) if not url or url in own_urls]


def _address(node: Node) -> str | None:
    named = node.get("url") or node.get("mainEntityOfPage") or node.get("@id")
    named = named.get("@id") if isinstance(named, dict) else named
    return urls.normalise(named) if isinstance(named, str) else None


def _values(nodes: list[Node], name: str) -> list[str]:
    return [node[name] for node in nodes if isinstance(node.get(name), str)]


def _opens_others(heading: Element) -> bool:
    return bool(_OPENS_OTHERS.fullmatch(" ".join(heading.text[:_MAX_BYLINE].split())))


def _label(element: Element) -> str:
    """The few words just before an element, as in "Last updated: "."""
    for node in (element, element.parent):
        for sibling in islice(node.previous_siblings if node else (), 2):
            is_inline = isinstance(sibling, Element) and sibling.tag in _LABEL_TAGS
            if (is_inline or isinstance(sibling, Text)) and (text := sibling.text.strip()):
                return text[-_MAX_LABEL:]
    return ""


class _BodyDates:
    """The page's own `time` elements and microdata, by what their markup says they date."""

    def __init__(self, document: Document, title: str) -> None:
        self._document, self._title = document, " ".join(title.lower().split())
        self._others: dict[Element, bool] = {}
        self.published: list[str] = []
        self.changed: list[str] = []
        self.unlabelled: list[str] = []
        for element in filter(self._is_own, document.select(_DATED)[:_MAX_ELEMENTS]):
            self._add(element)
        if len({date[:10] for date in self.unlabelled}) > _MAX_UNLABELLED:
            self.unlabelled = []

    def _add(self, element: Element) -> None:
        written = filter(None, map(element.attr, ("datetime", "content", "title")))
        date = next(written, None) or element.text
        labels = f"{element.attr('itemprop')} {element.attr('class')}"
        kind = Kind.OTHER if _SAYS_EVENT.search(labels) else datelines.kind_after(_label(element))
        if is_changed := _SAYS_CHANGED.search(labels) or kind is Kind.CHANGED:
            self.changed.append(date)
        if _SAYS_PUBLISHED.search(labels) or "pubdate" in element.attrs:
            self.published.append(date)
        elif not is_changed and kind is not Kind.OTHER:
            paragraph = element.closest("p")
            if not paragraph or len(" ".join(paragraph.text.split())) <= _MAX_BYLINE:
                self.unlabelled.append(date)

    def _is_own(self, element: Element) -> bool:
        """Whether a date is in the headline's article, and in no other item within that."""
        around_headline = self._around_headline
        for ancestor in (element, *element.ancestors):
            if not isinstance(ancestor, Element) or ancestor.tag in ("head", "html"):
                break
            if ancestor in around_headline:
                return around_headline[ancestor]
            if ancestor not in self._others:  # each look searches all of the ancestor
                self._others[ancestor] = self._is_other_item(ancestor)
            if self._others[ancestor]:
                return False
        return True

    def _is_other_item(self, element: Element) -> bool:
        """Of an element that does not hold the headline: a comment, a teaser, a sidebar."""
        tag = element.tag
        names = " ".join(filter(None, map(element.attr, ("class", "id", "itemprop", "itemtype"))))
        is_footer = tag == "footer" or (tag != "body" and _PAGE_FOOTER.search(names))
        if tag in ("aside", "nav", "blockquote", "figure") or (
            is_footer and not element.closest("article, main")
        ):
            return True
        if element.matches("article article"):  # as the HTML standard marks a comment
            return True
        if tag in ("li", "tr", "article") and self._has_dated_twin(element):
            return True
        if tag != "body" and _ABOUT_OTHERS.search(names):
            return True
        if not self._around_headline:
            return False
        heading = element.select_one(_ANY_HEADING)
        if heading and (
            tag == "article" or heading.select_one("a[href]") or _opens_others(heading)
        ):
            return True
        return self._comes_after_the_article(element)

    def _comes_after_the_article(self, element: Element) -> bool:
        """Under a heading such as "Comments", or with words of its own below a longer text."""
        siblings = islice(element.previous_siblings, _MAX_SIBLINGS)
        before = [each for each in siblings if isinstance(each, Element)]
        if any(
            each.tag in HEADINGS and each not in self._around_headline and _opens_others(each)
            for each in before
        ):
            return True
        if element.tag in ("header", "footer") or element.select_one(_LABELLED):
            return False
        said = [each for each in element.select("p") if not each.select_one(f"{_DATED}, a[rel]")]
        if not any(each.text.rstrip().endswith((".", "!", "?")) for each in said):
            return False
        headline_part = next((x for x in before if x in self._around_headline), None)
        since = before[: before.index(headline_part) + 1] if headline_part else []
        return sum(len(each.text) for each in since) > max(len(element.text), _MAX_BYLINE)

    @staticmethod
    def _has_dated_twin(element: Element) -> bool:
        """Whether it is one of a list of dated items, each with a link or a heading."""
        for siblings in (element.next_siblings, element.previous_siblings):
            twin = next((each for each in siblings if isinstance(each, Element)), None)
            if twin and twin.tag == element.tag and twin.select_one(_DATED):
                return element.tag != "li" or bool(element.select_one("a[href]"))
        return False

    @cached_property
    def _around_headline(self) -> dict[Element, bool]:
        """The headline and its ancestors, each with whether it is in the headline's article."""
        headings = self._document.select("h1, h2")[:_MAX_ELEMENTS]
        texts = {each: " ".join(each.text[:500].lower().split()) for each in headings}
        in_title = [each for each, text in texts.items() if text and text in self._title]
        # The longest, since the site's name is in the title too, and may be the only h1.
        longest = max(in_title, key=lambda each: len(texts[each]), default=None)
        in_article = self._document.select_one(":is(article, main) h1")
        headline = in_article or longest or self._document.select_one("h1")
        found, inside = {}, True
        for ancestor in (headline, *headline.ancestors) if headline else ():
            if isinstance(ancestor, Element):
                found[ancestor] = inside
                inside = inside and ancestor.tag not in ("article", "main")
        return found
