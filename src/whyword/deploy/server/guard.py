"""Who may ask, and how much: decided from the headers, before any of the body is read."""

import ipaddress
import logging
import secrets
import traceback
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger("whyword")


def is_loopback(host: str) -> bool:
    """Names other than localhost are never looked up, as their owner can point them anywhere."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass
class Guard:
    app: ASGIApp
    token: str | None
    max_bytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        try:
            self._admit(scope["method"], Headers(scope=scope))
            await self.app(scope, self._counted(receive), send)
        except HTTPException as refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)(scope, receive, send)
        except Exception as error:  # Its message may quote a text, so only its type and place are logged.
            place = traceback.extract_tb(error.__traceback__)[-1]
            log.error("A request failed with %s at %s:%s.", type(error).__name__, place.filename, place.lineno)
            await JSONResponse({"detail": "The server failed on this request."}, 500)(scope, receive, send)

    def _admit(self, method: str, headers: Headers) -> None:
        if self.token is None:
            # A web page can point its own name at 127.0.0.1, and its requests then carry that name.
            host = headers.get("host", "localhost")
            if not is_loopback(host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]):
                raise HTTPException(403, "Without a token, this server answers only as localhost.")
        elif method not in ("GET", "HEAD"):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode(), self.token.encode()):
                raise HTTPException(
                    401, "Send the token as Authorization: Bearer TOKEN.", {"WWW-Authenticate": "Bearer"}
                )
        self._check_size(int(headers.get("content-length", 0)))

    def _counted(self, receive: Receive) -> Receive:
        """A chunked body does not declare its size, so it is cut off at the limit."""
        size = 0

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self._check_size(size)
            return message

        return counting

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise HTTPException(413, f"The body is over the limit of {self.max_bytes:,} bytes. Send it in parts.")
