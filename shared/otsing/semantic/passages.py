"""Which of a page's text is embedded."""

from otsing.model.document import Content

MAX_TOKENS = 64
_MAX_CHARACTERS = 500  # more than MAX_TOKENS tokens cover


def passages_of(content: Content) -> tuple[str, ...]:
    text = (content.main_text or content.other_text)[: 2 * _MAX_CHARACTERS]
    first, _, rest = text.partition("\n")
    parts = [content.title and f"{content.title}.", content.description]
    parts.append(rest if first in content.title else text)
    lead = " ".join(" ".join(parts).split())[:_MAX_CHARACTERS]
    return (lead,) if lead else ()
