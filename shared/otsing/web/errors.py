"""HTTP errors, and the JSON body that the API gives for them."""

from http import HTTPStatus

from pydantic import BaseModel, Field, ValidationError

REBUILDING = "The index is being rebuilt, so some pages cannot be found yet. Try again later."


class HttpError(Exception):
    """The API shows the message; a page shows its own language's text for the code."""

    def __init__(self, status: HTTPStatus, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class ErrorDetail(BaseModel):
    code: str = Field(description="A name for the cause that programs can rely on.")
    message: str = Field(description="The cause and the remedy, in English.")


class ErrorBody(BaseModel):
    error: ErrorDetail


def body_of(error: HttpError) -> ErrorBody:
    return ErrorBody(error=ErrorDetail(code=error.code, message=str(error)))


def bad_parameter(error: ValidationError) -> HttpError:
    first = error.errors()[0]
    message = f"The parameter {first['loc'][0]} is not right: {first['msg'].lower()}."
    return HttpError(HTTPStatus.BAD_REQUEST, "bad_parameter", message)


def not_found() -> HttpError:
    return HttpError(HTTPStatus.NOT_FOUND, "not_found", "There is nothing at this address.")


def no_copy() -> HttpError:
    return HttpError(HTTPStatus.NOT_FOUND, "no_copy", "There is no copy of that page to show.")


def wrong_method(right: str) -> HttpError:
    message = f"This address only answers {right}."
    return HttpError(HTTPStatus.METHOD_NOT_ALLOWED, "read_only", message)


def bad_token() -> HttpError:
    message = "The token has expired or is not valid. Ask for a new one."
    return HttpError(HTTPStatus.UNAUTHORIZED, "bad_token", message)


def index_down() -> HttpError:
    # The real cause names the cluster, which is for the log and not for the public.
    message = "The index is not answering. Try again in a minute."
    return HttpError(HTTPStatus.SERVICE_UNAVAILABLE, "index_down", message)


def rebuilding() -> HttpError:
    return HttpError(HTTPStatus.SERVICE_UNAVAILABLE, "rebuilding", REBUILDING)


def busy() -> HttpError:
    message = "That cannot be done just now. Try again in a minute."
    return HttpError(HTTPStatus.SERVICE_UNAVAILABLE, "busy", message)


def internal() -> HttpError:
    message = "Something went wrong on our side. Try again later."
    return HttpError(HTTPStatus.INTERNAL_SERVER_ERROR, "internal", message)
