"""Decides who may ask what, before any route runs or any upload is read."""

import ipaddress
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wuti.web.messages import refusal

STATIC = Path(__file__).parent / "static"
MOST_BYTES = {"/api/uploads": 4_000_000_000, "/api/identify": 200_000_000, "/api/read": 200_000_000}
MOST_BYTES |= {
    f"/api/hands/{name}": MOST_BYTES["/api/identify"] for name in ("attribution", "neighbours", "comparison")
}
_MOST_OTHERWISE = 4_000_000
_OPEN_TO_GUESTS = ("/api/identify", "/api/read", "/api/hands/")
_OPEN_TO_ALL = ("/style.css", "/icon.svg")
# OpenSeadragon adds a style element unless it finds its own, so the page has an empty one, allowed by its hash.
_EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {_EMPTY_STYLE}; img-src 'self' data:;"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _token() -> str:
    return secrets.token_urlsafe(16)


@dataclass(frozen=True)
class Tokens:
    """Required once the server is open to a network."""

    guest: str = field(default_factory=_token)
    """May identify and browse."""
    editor: str = field(default_factory=_token)


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    tokens: Tokens | None
    names: frozenset[str]
    """Host names that mean this machine. Any other may be a foreign site that has pointed its name here."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        limit = MOST_BYTES.get(scope["path"], _MOST_OTHERWISE)
        answer = self._answer(Request(scope), limit) or RequestBodyLimitMiddleware(self.app, limit)
        await answer(scope, receive, send_with_headers)

    def _answer(self, request: Request, limit: int) -> Response | None:
        """None lets the request through."""
        host, path, writes = (
            request.headers.get("host", ""),
            request.scope["path"],
            request.method not in ("GET", "HEAD"),
        )
        if not self._is_ours(host):
            return refusal(400, "this server does not answer to that name")
        foreign = request.headers.get("origin", f"//{host}").partition("//")[2] != host
        if path != "/" and (foreign or request.headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return refusal(403, "other sites may not use this server")
        request.state.may_edit = True
        if self.tokens:
            cookie = f"wuti-{urlsplit(f'//{host}').port}"  # A browser shares cookies between a host's ports.
            linked = request.query_params.get("token")
            bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
            # The best of what is offered counts, so a teacher who opens the guests' link stays the editor.
            offered = [it.encode() for it in (linked or "", bearer, request.cookies.get(cookie, ""))]
            guest, editor = (
                any(secrets.compare_digest(it, token.encode()) for it in offered)
                for token in vars(self.tokens).values()
            )
            if not (guest or editor or path in _OPEN_TO_ALL):
                if not path.startswith("/api/"):
                    return HTMLResponse((STATIC / "locked.html").read_bytes(), 401)
                return refusal(401, "open the link, or scan the QR code, that `wuti serve` printed")
            if linked and path == "/":  # Out of the address bar, where it would be copied and shown.
                response, token = RedirectResponse("/", 303), self.tokens.editor if editor else self.tokens.guest
                response.set_cookie(cookie, token, httponly=True, samesite="lax")
                return response
            if not editor and writes and not path.startswith(_OPEN_TO_GUESTS):
                return refusal(403, "this link may only identify and browse")
            request.state.may_edit = editor
        if (length := request.headers.get("content-length", "")).isdecimal() and int(length) > limit:
            return refusal(413, f"the upload is over the limit of {limit // 10**6:,} MB")
        return None

    def _is_ours(self, host: str) -> bool:
        with suppress(ValueError):
            address = urlsplit(f"//{host}")
            name, _ = address.hostname or "", address.port  # A malformed port raises.
            return name in self.names or ipaddress.ip_address(name).is_loopback or bool(self.tokens)
        return False
