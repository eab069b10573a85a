"""The routes that a browser's script uses, beside the API."""

from otsing.web import endpoints, recording
from otsing.web.routes import Route, RouteGroup

GROUP = RouteGroup({"/api/opened": Route(recording.opened)}, endpoints.show_error, cors=True)
