"""The title of a file, whose own is often missing or left by the program that wrote it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote, urlsplit

from otsing.model import media
from otsing.model.document import Content
from otsing.model.page import Page
from otsing.parse.limits import MAX_TITLE
from otsing.parse.text import label

_ENDINGS = "|".join(media.FILETYPES) + (
    "|do[ct][xm]?|xl[st][xmb]?|p[po][st][xm]?|tiff?|jpe?g|png|gif|bmp|psd|eps|ps|ai|cdr|dwg|vsdx?"
    "|indd|qx[dp]|p65|pmd|pub|fm|wp[ds]|pages|dvi|tex|txt|csv|html?|xps|tmp"
)
_JUNK = re.compile(
    rf"""^microsoft\ (?:office\ )?(?:word|powerpoint|excel|visio|publisher)(?:\ [-–]|$)
      | \.(?:{_ENDINGS})(?:\ \[[^]]*\])?\W*$     # a file's name, perhaps with " [Read-Only]"
      | ^(?:[a-z]:\\|\\\\|file:|https?://|/\w+/)  # its path
      | ^\W*(?:untitled|unknown|unnamed|no\ (?:slide\ )?title|none|null|unspecified|default|normal
          |(?:document\ |presentation\ )?title|print|layout|draft|template|blank|new
          |(?:new\ |word\ |scanned\ |untitled\ |blank\ )?(?:document|presentation|spreadsheet)
          |power\ ?point\w*[ -](?:presentation|präsentation|esitlus)
          |pr[ée]senta\w+\ (?:de\ |do\ |di\ )?powerpoint|презентация(?:\ powerpoint)?
          |slide|sheet|(?:work)?book|page|doc|file|scan(?:ned(?:\ image)?)?|image|img|dsc
          |nimetu|pealkirjata|pealkiri|dokument|esitlus|slaid|vihik|leht
          |без\ (?:имени|названия)|безымянный|документ|слайд|книга|лист
          |tanpa\ judul|dokumen|unbenannt|folie|mappe|sans\ titre|diapositiv[ae]|sin\ título
        )[\W\d_]*$
      | ^(?:scanned|created|generated|printed)\ (?:by|with|from|using)\  # a scanner's own name
      | ^(?=(?:\D*\d){{6}})[\w-]+$              # a serial number: SKMBT_C22015031210230
      | ^(?!\d{{4}}$)[\W\d_]*[a-z]?$            # one letter at most, and no year
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Link text that names the act, the format or the size, and not the file.
_SAYS_NOTHING = re.compile(
    rf"""(?:(?:{_ENDINGS}|word|excel|powerpoint|[km]i?b|\d+(?:[km]i?b)?
        |click|here|this|the|a|as|in|it|download|open|view|read|more|link|file|document|attachment
        |full|text|version|format|siin|siit|siia|laadi|lae|alla|ava|vaata|loe|lähemalt|fail|manus
        |скачать|открыть|здесь|тут|файл|ссылка|подробнее|unduh|klik|di|sini)\b\W*+)*+""",
    re.VERBOSE | re.IGNORECASE,
)
_OPENING = 10  # lines, among which a heading is the whole file's
_LONGEST_HEADING = 100  # characters


def of_file(
    page: Page, own: str, lines: Sequence[str], headings: Sequence[str] = ()
) -> tuple[str, bool]:
    """The file's title, and whether that is only a guess."""
    opening = [line.strip(" ") for line in lines[: 10 * _OPENING] if line.strip()][:_OPENING]
    first = next((line for line in opening if _first_real([line])), "")
    stands_alone = len(first) <= _LONGEST_HEADING and not re.search(r"\t|[.,;]$|^[a-zõäöü]", first)
    early = [each for each in headings[:_OPENING] if each in opening]
    if title := _first_real([own, *early, first if stands_alone else "", *headings[:_OPENING]]):
        return title, False
    name = download_name(page) or unquote(urlsplit(page.url).path.rpartition("/")[2])
    return label(first or name, MAX_TITLE // 2), True


def download_name(page: Page) -> str:
    """The file's name in Content-Disposition (RFC 6266), or ""."""
    if not (header := page.headers.get("content-disposition")):
        return ""
    message = Message()
    message["content-disposition"] = header.rpartition("\n")[2]
    parameters = message.get_params([], "content-disposition")
    names = [value for name, value in parameters if name == "filename"]
    # `filename*` comes last, as a tuple. Browsers undo percent escapes in a plain name too.
    name = unquote(collapse_rfc2231_value(names[-1])) if names else ""
    with suppress(UnicodeError):  # a header is kept as Latin-1, but servers send names in UTF-8
        name = name.encode("latin-1").decode()
    return label(re.split(r"[/\\]", name)[-1], MAX_TITLE // 2)


def _first_real(candidates: Iterable[str]) -> str:
    lines = (label(each, MAX_TITLE) for each in candidates)
    return next((line for line in lines if not _JUNK.search(line)), "")


def with_link_text(content: Content, link_texts: Iterable[str]) -> Content:
    """A title that is only a guess gives way to the first link text that names the file."""
    if not content.title_is_guess:
        return content
    telling = (text for text in link_texts if not _SAYS_NOTHING.fullmatch(text.lstrip("([ ")))
    return replace(content, title=_first_real(telling) or content.title)
