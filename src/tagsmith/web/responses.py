"""The JSON response class, and the conversion of exceptions to error responses."""

import json
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from tagsmith.errors import NotFoundError, format_error


class AsciiJSONResponse(JSONResponse):
    """Escapes non-ASCII characters. A non-UTF-8 file name contains lone surrogates, which UTF-8 cannot encode."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


def create_error_response(status_code: int, message: str) -> AsciiJSONResponse:
    """Create a response in the format of the ``Failure`` schema."""
    return AsciiJSONResponse({"detail": message}, status_code)


async def handle_error(request: Request, error: Exception) -> AsciiJSONResponse:
    """Convert a validation error, a ``TagsmithError`` or an ``OSError`` to a response with a one-line message."""
    match error:
        case RequestValidationError():
            first_error = error.errors()[0]
            location = ".".join(map(str, first_error["loc"]))
            return create_error_response(422, f"{location}: {first_error['msg']}")
        case NotFoundError():
            return create_error_response(404, str(error))
        case OSError():
            return create_error_response(500, format_error(error))
        case _:
            return create_error_response(400, str(error))
