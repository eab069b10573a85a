"""Error pages sent as 200, and parked domains.

A manual may well speak of "404 Not Found". So a page counts only if it has little else to say,
and a whole title, heading or sentence of it is such a notice.
"""

import re
from collections.abc import Iterable

from otsing.model import urls
from otsing.model.document import Rejection
from otsing.parse.error_notices import APOLOGY, BARE, ERROR, NOT_FOUND

# Characters of the page's own prose, up to which each kind of evidence is believed.
_FOR_A_SENTENCE = 300
_FOR_A_HEADLINE = 700
_FOR_PARKING = 1_500
_FOR_A_SERVER_GREETING = 4_000
_MAX_SENTENCE = 150  # characters of a notice

_PREAMBLE = rf"(?:(?:{APOLOGY}|{ERROR}|but|404|410) )*"
_NOTICE = re.compile(rf"{_PREAMBLE}(?:{NOT_FOUND})(?: (?:{ERROR}|404))*")
_HEADLINE = re.compile(
    rf"""(?:(?:{ERROR}) )?404(?: (?:{ERROR}))?|{_PREAMBLE}(?:{BARE}|(?x:
        403\ forbidden | 410\ gone | 500\ internal\ server\ error | 502\ bad\ gateway
      | 503\ service\ (?:temporarily\ )?unavailable | error\ establishing\ a\ database\ connection
    ))"""
)
_PARKED = re.compile(
    r"""(?:(?:this\ |the\ )?domain(?:\ name)?|ourname)
          \ (?:(?:is|may\ be|might\ be)\ )?(?:for\ sale|available\ for\ (?:sale|purchase))
      | (?:(?:this\ |the\ )?domain(?:\ name)?|ourname|this\ (?:web\ ?)?(?:page|site))
          \ (?:(?:.{1,30}\ and\ )?is\ (?:currently\ )?parked(?:\ .{1,60})?|parked)
      | this\ domain(?:\ name)?\ (?:(?:is|may\ be)\ for\ sale\ .{1,60}|has\ expired)
      | parked\ domain | buy\ this\ domain(?:\ name)?
      | (?:see\ )?(?:domeen(?:inimi)?|ourname)\ (?:on\ )?(?:müügi[ls]|müügiks|müüa|pargitud.{0,60})
      | see\ domeen\ on\ (?:registreeritud|aegunud).{0,60} | osta\ see\ domeen
      | (?:nama\ )?(?:domain(?:\ ini)?|ourname)\ (?:sedang\ |telah\ )?(?:dijual|diparkir.{0,60})
      | beli\ domain\ ini
      | (?:этот\ |данный\ )?(?:домен|ourname)
          \ (?:прода[её]тся|выставлен\ на\ продажу|можно\ купить|припаркован.{0,60})
      | купить\ этот\ домен | срок\ регистрации\ домена\ ист[её]к
    """,
    re.VERBOSE,
)
_OF_PARKING = ("domain", "domeen", "домен", "parked")  # `_PARKED` needs one, or the site's name
# The pages that a web server shows until someone gives it a site.
_UNUSED_SERVER = re.compile(r"welcome to nginx|apache2 \w+ default page|iis windows server")
# The name in "the domain example.ee is for sale", the path in "the URL /a/b was not found".
_PARTICULARS = re.compile(r"\b(domain|name|domeen|домена?|url|page) (?:[\w-]+\.\w|/)\S*")
_SENTENCE_END = re.compile(r"[.!?:] |[!。！｜]| [-–—|·»/] ")
# `\w` leaves out the vowel signs of India's scripts and of Thai.
_NOT_LETTERS = re.compile(r"(?:[^\w\u0900-\u0963\u0966-\u0e4e]|_)+")


def rejection(url: str, headlines: list[str], prose: list[str]) -> Rejection | None:
    """`headlines` are the title and the first headings; `prose` is the text outside menus."""
    site = urls.site(urls.host_name(urls.host(url)))
    titles = list(_sentences(headlines, site))
    size = sum(map(len, prose))
    if size <= _FOR_A_SERVER_GREETING and titles and _UNUSED_SERVER.fullmatch(titles[0]):
        return Rejection.PARKED
    if size > _FOR_PARKING:
        return None
    lowered = "\n".join(prose).lower()
    is_telling = size <= _FOR_A_SENTENCE or any(word in lowered for word in (site, *_OF_PARKING))
    sentences = titles + list(_sentences(prose, site)) if is_telling else titles
    if any(map(_PARKED.fullmatch, sentences)):
        return Rejection.PARKED
    if size <= _FOR_A_HEADLINE and any(map(_HEADLINE.fullmatch, titles)):
        return Rejection.ERROR_PAGE
    believed = sentences if size <= _FOR_A_SENTENCE else titles if size <= _FOR_A_HEADLINE else []
    return Rejection.ERROR_PAGE if any(map(_NOTICE.fullmatch, believed)) else None


def _sentences(lines: Iterable[str], site: str) -> Iterable[str]:
    """In lower case, without punctuation, and with "ourname" for the name of the site."""
    for line in lines:
        named = _PARTICULARS.sub(r"\1", line.lower())
        if "." in site:
            named = named.replace(f"www.{site}", site).replace(site, "ourname")
        for sentence in _SENTENCE_END.split(named):
            if len(sentence) <= _MAX_SENTENCE:
                yield _NOT_LETTERS.sub(" ", sentence).strip()
