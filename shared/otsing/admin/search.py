"""A search, answered by the installation's own search function."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from otsing.admin.installation import Installation
from otsing.model.errors import OtsingError
from otsing.web import events


def search(
    installation: Installation, parameters: Mapping[str, str], audiences: Sequence[str] = ()
) -> dict[str, Any]:
    """The JSON that /api/search gives for these parameters, to a visitor in those audiences."""
    event = events.get("/api/search", parameters, {"Cache-Control": "no-cache"})
    if audiences:
        event["requestContext"]["authorizer"] = {"audiences": ",".join(audiences)}
    installation.fill_index()
    response = installation.invoke("search", event)
    answer: dict[str, Any] = json.loads(response["body"])
    if response["statusCode"] != 200:
        raise OtsingError(answer["error"]["message"])
    return answer
