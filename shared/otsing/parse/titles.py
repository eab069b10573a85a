"""The title of a file, whose own is often missing or left by the program that wrote it."""

import re
from collections.abc import Iterable
from dataclasses import replace

from otsing.model import media
from otsing.model.document import Content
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
      | ^(?!\d{{4}}$)[\W\d_]*$                  # no letter, and no year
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


def first_real(candidates: Iterable[str]) -> str:
    """The first that is not junk, or else the empty string."""
    lines = (label(each, MAX_TITLE) for each in candidates)
    return next((line for line in lines if not _JUNK.search(line)), "")


def with_link_text(content: Content, link_texts: Iterable[str]) -> Content:
    """A title that is only a guess gives way to the first link text that names the file."""
    if not content.title_is_guess:
        return content
    telling = (text for text in link_texts if not _SAYS_NOTHING.fullmatch(text.lstrip("([ ")))
    return replace(content, title=first_real(telling) or content.title)
