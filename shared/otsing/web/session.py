"""Signing in with a link, and out again. The cookie is the token itself."""

import time
from http import HTTPStatus

from otsing.web import credentials, responses
from otsing.web.errors import HttpError
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse


def sign_in(request: HttpRequest) -> HttpResponse:
    """Redirects at once, so that the token leaves the address bar."""
    token = request.text("token")
    key, _ = request.verified(token)
    if not key:
        message = "This sign-in link has expired or is not whole. Ask for a new one."
        raise HttpError(HTTPStatus.UNAUTHORIZED, "bad_link", message)
    return _home_with_cookie(request, token, max(1, int(key.expires_at - time.time())))


def sign_out(request: HttpRequest) -> HttpResponse:
    return _home_with_cookie(request, "", 0)


def _home_with_cookie(request: HttpRequest, token: str, seconds: int) -> HttpResponse:
    """With no Path, the cookie is for the site's own folder, behind any stage or proxy."""
    secure = "; Secure" if request.home.startswith("https:") else ""
    cookie = f"{credentials.COOKIE}={token}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"
    response = responses.redirect(request.link())
    response.headers.update(
        {"Set-Cookie": cookie, "Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
    )
    return response
