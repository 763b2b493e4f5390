"""The check in front of every request: pages, the WebSocket, media, downloads and uploads.

A server is either private or shared. A private one answers only a browser on its own machine. A
shared one knows no owner and answers only holders of a link, so no forged header can gain a thing.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from core.access import addresses, links
from core.access.roles import Role

HEADER = b"x-inkatlas-key"  # which `server.trustedUserHeaders` passes on to the session

_FORWARDED = ("forwarded", "x-forwarded-", "x-real-ip", "via", "x-original-", "cf-connecting-ip")
_COOKIE_SECONDS = 30 * 24 * 3600
_WATCH_SECONDS = 0.5
_UNCACHED = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_NOT_SHARED = (
    "This dashboard is open only on the machine that runs it. Its owner can share it with "
    "<code>inkatlas serve --host 0.0.0.0</code> or, behind a proxy or a tunnel, with "
    "<code>inkatlas serve --proxy ADDRESS</code>."
)
_NO_LINK = (
    "This dashboard opens only with a secret link. Open the one that you were sent, and then this "
    "address will work too. If you have done so, the link has been revoked: ask for a new one."
)
_NOT_ALLOWED = "Your link does not allow this."
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Inkatlas</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<main style="max-width: 32rem; margin: 20vh auto; padding: 1rem; font: 1.1rem/1.5 sans-serif">
<h1 style="font-family: serif">Inkatlas</h1><p>{}</p></main></html>"""


class Gate:
    def __init__(self, app: ASGIApp, folder: Path, shared: Callable[[], bool]) -> None:
        self.app, self.folder, self.shared = app, folder, shared

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        scope["headers"] = [pair for pair in scope["headers"] if pair[0].lower() != HEADER]
        request = HTTPConnection(scope)
        if not self.shared():
            answer = self.app if _is_owner(request) else _refusal(request, _NOT_SHARED)
        else:
            answer = self._for_visitor(request)
        await answer(scope, receive, send)

    def _for_visitor(self, request: HTTPConnection) -> ASGIApp:
        known, path = links.load(self.folder), request.scope["path"]
        is_http = request.scope["type"] == "http"
        if is_http and links.KEY in request.query_params:
            return _admission(request, known)
        key = request.cookies.get(known.cookie, "")
        role = known.role_of(key)
        if role is Role.NOBODY:
            healthy = is_http and path == "/_stcore/health"  # It says "ok", and proxies ask it.
            return self.app if healthy else _refusal(request, _NO_LINK)
        if (
            not _is_from_our_page(request, addresses.proxy())
            or ("/_stcore/upload_file/" in path and not role.may_edit)
            or ("/media/" in path.replace("/static/media/", "/", 1) and not role.may_read)
        ):
            return _refusal(request, _NOT_ALLOWED)
        request.scope["headers"].append((HEADER, key.encode()))
        return self.app if is_http else self._until_revoked(key)

    def _until_revoked(self, key: str) -> ASGIApp:
        """A WebSocket that ends when its link does, and takes the page off the screen."""

        def holds() -> bool:
            return links.load(self.folder).role_of(key) is not Role.NOBODY

        async def session(scope: Scope, receive: Receive, send: Send) -> None:
            async def next_message() -> Message:
                waiting = asyncio.ensure_future(receive())
                try:
                    while holds():
                        if waiting.done():
                            return waiting.result()
                        await asyncio.wait([waiting], timeout=_WATCH_SECONDS)
                finally:
                    waiting.cancel()
                leave = ForwardMsg()
                leave.auth_redirect.url = "./"
                with suppress(OSError, RuntimeError):  # The browser may have gone first.
                    await send({"type": "websocket.send", "bytes": leave.SerializeToString()})
                return {"type": "websocket.disconnect", "code": 1008}

            await self.app(scope, next_message, send)

        return session


def _is_owner(request: HTTPConnection) -> bool:
    """Whether it comes straight from this machine. Any sign of a go-between counts against it."""
    client, server = request.scope.get("client"), request.scope.get("server")
    if not (client and server) or any(name.startswith(_FORWARDED) for name in request.headers):
        return False
    port = f":{server[1]}" * (server[1] != (443 if request.url.is_secure else 80))
    ours = [name + port for host in addresses.LOOPBACK for name in addresses.hosts(host)]
    return (
        client[0] in addresses.LOOPBACK
        and server[0] in addresses.LOOPBACK
        and request.headers.get("host", "").lower() in ours
        and _is_from_our_page(request)
    )


def _is_from_our_page(request: HTTPConnection, proxy: str = "") -> bool:
    """Another site's page could otherwise use the visitor's browser, and its cookie."""
    own = f"http{'s' * request.url.is_secure}://{request.headers.get('host', '')}".lower()
    return request.headers.get("origin", own) in (own, proxy and addresses.origin(proxy))


def _admission(request: HTTPConnection, known: links.Links) -> ASGIApp:
    """Move the secret from the address into a cookie, so that a copied address grants nothing."""
    key = request.query_params[links.KEY]
    if known.role_of(key) is Role.NOBODY:
        return _refusal(request, "This link is incomplete or has been revoked. Ask for a new one.")
    rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != links.KEY])
    page = quote(request.scope["path"].rpartition("/")[2])
    response = RedirectResponse(f"./{page}" + f"?{rest}" * bool(rest), 303, _UNCACHED)
    secure = request.url.is_secure or addresses.proxy().startswith("https:")
    response.set_cookie(known.cookie, key, _COOKIE_SECONDS, secure=secure, httponly=True)
    return response


def _refusal(request: HTTPConnection, words: str) -> ASGIApp:
    async def close(scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "websocket.close", "code": 1008})

    page: Response = HTMLResponse(_PAGE.format(words), 403, _UNCACHED)
    return page if request.scope["type"] == "http" else close
