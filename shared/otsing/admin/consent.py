"""Changes that would lose pages or another editor's work, and so need a yes."""

import hashlib
from collections.abc import Collection

from otsing.model.errors import OtsingError

PAGE_LOSS = "page-loss"  # a yes holds for any count, since a running crawl keeps changing it

Agreed = Collection[str]  # the topics that the user has said yes to


class NeedsConsent(OtsingError):
    """Nothing was changed. The same call with `topic` among the agreed ones goes through."""

    def __init__(self, topic: str, consequence: str) -> None:
        super().__init__(consequence)
        self.topic = topic


def require(consequence: str, agreed: Agreed) -> None:
    """A yes holds only for the very consequence that the user was shown."""
    topic = hashlib.sha256(consequence.encode()).hexdigest()[:16]
    if topic not in agreed:
        raise NeedsConsent(topic, consequence)
