"""Access control (bearer token, host and origin checks) and the security headers of responses."""

from ipaddress import ip_address
from secrets import compare_digest
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, params
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tagsmith.web.responses import create_error_response

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Return whether ``host`` is ``localhost`` or a loopback IP address."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def create_token_dependency(token: str) -> params.Depends:
    """Create a dependency that responds with 401 unless the request has ``token`` as its bearer token.

    The token is never a cookie, because browsers would send a cookie to every other port of the host too.
    """
    bearer = HTTPBearer(auto_error=False)

    async def check_token(authorization: Annotated[HTTPAuthorizationCredentials | None, Depends(bearer)]) -> None:
        if not authorization or not compare_digest(authorization.credentials.encode(), token.encode()):
            raise HTTPException(401, "the token is missing or incorrect", {"WWW-Authenticate": "Bearer"})

    return params.Depends(check_token)


class SameOriginMiddleware:
    """Rejects cross-origin requests with 403, and adds the security headers to every response.

    Args:
        allow_any_host: Whether to accept a ``Host`` header that is not a loopback name. This is safe only with a
            token, which a site that uses DNS rebinding to reach this machine does not know.
    """

    def __init__(self, app: ASGIApp, *, allow_any_host: bool) -> None:
        self._app = app
        self._allow_any_host = allow_any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_api = scope.get("path", "").startswith("/api/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SECURITY_HEADERS)
                headers.setdefault("Cache-Control", "no-store" if is_api else "no-cache")
            await send(message)

        reason = self._get_rejection_reason(Headers(scope=scope), is_api) if scope["type"] == "http" else None
        handler = create_error_response(403, reason) if reason else self._app
        await handler(scope, receive, send_with_headers)

    def _get_rejection_reason(self, headers: Headers, is_api: bool) -> str | None:
        host = headers.get("host", "").lower()
        if not self._allow_any_host and not is_loopback(_parse_hostname(host)):
            return f"without a token, the Host header must be localhost or a loopback address, got {host!r}"
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return f"cross-origin requests are not allowed, got Origin {origin!r}"
        if is_api and (fetch_site := headers.get("sec-fetch-site")) in ("cross-site", "same-site"):
            return f"cross-origin requests are not allowed, got Sec-Fetch-Site {fetch_site!r}"
        return None


def _parse_hostname(host_header: str) -> str:
    """Return the host name without its port, or ``""`` if the header is not of the form ``host[:port]``."""
    try:
        parts = urlsplit(f"//{host_header}")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == host_header and "@" not in host_header else ""
