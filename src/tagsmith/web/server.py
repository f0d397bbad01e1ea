"""The HTTP server that runs the review application until it is interrupted."""

import logging
import os
import re
import secrets
import socket
import webbrowser
from contextlib import suppress
from ipaddress import ip_address
from threading import Thread
from typing import Unpack
from urllib.parse import urlencode

import uvicorn

from tagsmith.errors import TagsmithError, format_error
from tagsmith.library.api import Library
from tagsmith.library.options import VocabularyOptions
from tagsmith.web.app import create_app
from tagsmith.web.guards import is_loopback

_SHUTDOWN_TIMEOUT_SECONDS = 1
_TOKEN_BYTES = 24
_MAX_PORT = 65535


def serve(
    library: Library,
    *,
    host: str = "127.0.0.1",
    port: int = 8765,
    token: str | None = None,
    open_browser: bool = False,
    **options: Unpack[VocabularyOptions],
) -> None:
    """Serve a library's review page and its JSON API until Ctrl-C, and report the URL to ``library.reporter``.

    Args:
        port: The TCP port. 0 selects a free port.
        token: The bearer token that every API request must have. By default, ``TAGSMITH_TOKEN``. If there is none
            and ``host`` is not a loopback address, a random token is generated.
        options: ``words``, ``builtin`` and ``people``, as for ``Library.train``.
    """
    token = token or os.environ.get("TAGSMITH_TOKEN")
    if token and not re.fullmatch("[!-~]+", token):
        raise TagsmithError("token must be printable ASCII without spaces")  # the value is secret, so it is omitted
    with _create_listener(host, port) as listener:
        is_local = is_loopback(listener.getsockname()[0])
        if not token and not is_local:
            token = secrets.token_urlsafe(_TOKEN_BYTES)
        with library.review(wait=False, **options) as review:
            config = uvicorn.Config(
                create_app(review, token=token),
                log_config=None,
                log_level="error",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
            )
            url = _format_url(listener, token)
            with suppress(KeyboardInterrupt):
                library.reporter.note(f"Review your photos at {url} (Ctrl-C stops it)")
                if not is_local:
                    library.reporter.warn("Other machines can reach this port, and the connection is not encrypted.")
                if open_browser:
                    Thread(target=webbrowser.open, args=[url], daemon=True).start()  # may block until the browser exits
                _run_server(uvicorn.Server(config), listener)


def _run_server(server: uvicorn.Server, listener: socket.socket) -> None:
    def should_log(_: logging.LogRecord) -> bool:
        return not server.should_exit  # every request that Ctrl-C cancels would otherwise log a traceback

    logger = logging.getLogger("uvicorn.error")
    logger.addFilter(should_log)
    try:
        server.run([listener])
    finally:
        logger.removeFilter(should_log)


def _create_listener(host: str, port: int) -> socket.socket:
    """Return a listening socket, using IPv4 if ``host`` resolves to addresses of several families."""
    if not 0 <= port <= _MAX_PORT:
        raise TagsmithError(f"port must be from 0 to {_MAX_PORT}, got {port}")
    try:
        address_infos = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(address_infos, key=lambda info: info[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = format_error(error).partition(" (while")[0]  # create_server appends the address
        raise TagsmithError(f"cannot listen on {host}, port {port}: {cause}") from error
    # asyncio sets TCP_NODELAY only on sockets created with IPPROTO_TCP. Without it, a response waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _format_url(listener: socket.socket, token: str | None) -> str:
    """Return the page's URL. The token is in the fragment, which browsers do not send, so it reaches no log."""
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    elif ":" in host:
        host = f"[{host}]"
    fragment = f"#{urlencode({'token': token})}" if token else ""
    return f"http://{host}:{port}/{fragment}"
