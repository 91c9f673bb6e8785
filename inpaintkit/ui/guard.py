"""Keep other sites away from the server, and the page away from other sites."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # the browser keeps no copy of a picture either
}


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        allowed = scope["type"] != "http" or _is_ours(Headers(scope=scope), scope["path"])
        await (app if allowed else PlainTextResponse("Only inpaintkit's page may ask.", 403))(
            scope, receive, with_headers
        )

    return guard


def _is_ours(headers: Headers, path: str) -> bool:
    host = headers.get("host", "")
    if host.partition(":")[0] not in ("127.0.0.1", "localhost"):  # a site can point its own name at this address
        return False
    same_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
    # A link from elsewhere may lead to the page itself, which holds nothing.
    return path == "/" or (same_origin and headers.get("sec-fetch-site", "none") in ("same-origin", "none"))
