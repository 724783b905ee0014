"""What every request passes first: its host, its origin, its token and its size."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docjury.service.documents import MAX_BYTES, reserving

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MOST_JSON = 2_000_000
_FORM_OVERHEAD = 1_000_000


def _limit(path: str, headers: Headers) -> int:
    if path == "/v1/chat/completions":
        return 200_000_000
    takes_files = path in ("/api/ask", "/api/extract", "/api/check") or path.endswith("/files")
    return (
        MAX_BYTES + _FORM_OVERHEAD
        if takes_files and "multipart/" in headers.get("content-type", "")
        else _MOST_JSON
    )


def _too_large(limit: int) -> str:
    size = "1 GB" if limit > MAX_BYTES else f"{limit // 10**6} MB"
    return f"The request is over the limit of {size}. Split or compress the file."


@dataclass
class Guard:
    app: ASGIApp
    token: str

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[int, str] | None:
        port, path = scope["server"][1], scope["path"]
        hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
        if headers.get("host", "").lower() not in hosts:
            return 403, "Open the app at the address that it printed."
        if headers.get("origin", f"http://{hosts[0]}") not in [f"http://{host}" for host in hosts]:
            return 403, "Another site cannot use the app."
        is_open = path in ("/", "/api/session") or path.startswith("/static/")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if not is_open and not (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), self.token.encode())
        ):
            return 401, "The token is missing or wrong. Open the address that `docjury app` printed."
        length = headers.get("content-length", "0")
        return (
            (413, _too_large(limit))
            if length.isdecimal() and int(length) > (limit := _limit(path, headers))
            else None
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send) if scope["type"] == "lifespan" else None
        headers, received = Headers(scope=scope), 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > (limit := _limit(scope["path"], headers)):
                raise HTTPException(413, _too_large(limit))
            return message

        async def marking(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if refusal := self._refusal(scope, headers):
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, marking)
        with reserving():  # An upload that is refused must not be kept for as long as the app runs.
            await self.app(scope, counting, marking)
