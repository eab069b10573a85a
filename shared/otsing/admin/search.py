"""A search, answered by the installation's own search function."""

import json
from collections.abc import Mapping
from typing import Any

from otsing.admin.installation import Installation
from otsing.model.errors import OtsingError
from otsing.web import events


def search(installation: Installation, parameters: Mapping[str, str]) -> dict[str, Any]:
    """The JSON that /api/search gives for these parameters."""
    response = installation.invoke("search", events.get("/api/search", parameters))
    answer: dict[str, Any] = json.loads(response["body"])
    if response["statusCode"] != 200:
        raise OtsingError(answer["error"]["message"])
    return answer
