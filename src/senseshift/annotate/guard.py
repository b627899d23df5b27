"""Keeps other sites and other users of the machine away from the texts and the labels."""

import re
import secrets
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

#: Any port passes, since a tunnel may forward another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Handler = Callable[[Request], Awaitable[Response]]


def guard(token: str) -> Callable[[Request, Handler], Awaitable[Response]]:
    """Return a middleware that lets anyone on this machine load the empty page, and only that page do anything else."""

    async def check(request: Request, handle: Handler) -> Response:
        refusal = _refusal(request, token)
        response = JSONResponse({"error": refusal}, 403) if refusal else await handle(request)
        response.headers.update(_HEADERS)
        return response

    return check


def _refusal(request: Request, token: str) -> str:
    """Return why a request is refused, or nothing if it may pass."""
    host = request.headers.get("host", "")
    # A site can point its own name at this machine, and would then pass for the page's origin.
    if not _LOOPBACK.fullmatch(host):
        return "This page answers only at 127.0.0.1 and localhost."
    if request.method in ("GET", "HEAD"):
        return ""
    if request.headers.get("origin") != f"http://{host}":
        return "This server takes requests only from its own page."
    if not secrets.compare_digest(request.headers.get("x-token", "").encode(), token.encode()):
        return "This link is not the server's current one. Open the link that `senseshift annotate` printed last."
    return ""
