"""Choose an address safely, and serve on it."""

import os
import re
import socket

import uvicorn
from starlette.types import ASGIApp

from whyword.deploy.server.guard import is_loopback
from whyword.errors import InputError

_TOKEN = re.compile(r"[!-~]{16,}")
_MAKE_ONE = "Set WHYWORD_TOKEN, for example to the output of `openssl rand -hex 16`."


def check_access(host: str, token: str | None) -> None:
    if token is None and not is_loopback(host):
        raise InputError(f"Other machines can reach {host!r}, so serving there needs a token. {_MAKE_ONE}")
    if token is not None and not _TOKEN.fullmatch(token):
        raise InputError(f"The token needs 16 or more ASCII characters, and no space. {_MAKE_ONE}")


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Change --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body waits 40 ms for an ACK.
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def http_server(app: ASGIApp) -> uvicorn.Server:
    """It has no access log, as a careless client may put a text in the URL."""
    return uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning", server_header=False, ws="none"))
