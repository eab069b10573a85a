"""A search that an operator tries out."""

from otsing.admin.installation import Installation
from otsing.model.errors import OtsingError
from otsing.search import request, searcher
from otsing.search.answer import Answer
from otsing.search.limits import BadQuery
from otsing.storage import control


def search(installation: Installation, query: str, size: int) -> Answer:
    """What a visitor would find by words, under the settings of this very moment.

    The search function would keep its old settings for some seconds, and count the query.
    """
    connections = installation.connections()
    settings = control.read(connections.rows).settings
    try:
        asked = request.read({"q": query, "match": "auto", "size": str(size)}, settings)
        return searcher.search(connections.index, asked, settings, None)
    except BadQuery as error:
        raise OtsingError(str(error)) from None
