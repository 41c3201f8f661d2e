"""Who may ask, and what a browser may do with the answer."""

import socket
from base64 import b64decode
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from monitor.settings import Settings
from storage.errors import SpinmeterError

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


def require_token_if_exposed(settings: Settings, address: str) -> None:
    if not settings.web_token and (settings.web_names or not ip_address(address).is_loopback):
        raise SpinmeterError(
            f"to serve other machines on {settings.web_names or settings.web_host} the site needs a token: "
            "set SPINMETER_WEB_TOKEN to 16 or more random characters"
        )


class Access:
    """Middleware in front of every route."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.web_token.get_secret_value().encode() if settings.web_token else None
        names = ["localhost", settings.web_host, *settings.web_names.split(",")]
        if self._token:
            names.append(socket.gethostname())
        self._names = {name.strip().lower() for name in names} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer = self._refusal(scope["method"], Headers(scope=scope)) or self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, method: str, headers: Headers) -> Response | None:
        if not self._is_ours(headers.get("host", "")):
            return PlainTextResponse("This site isn't known by that name. The setting web_names adds one.", 400)
        if method not in ("GET", "HEAD") and _is_from_another_site(headers):
            return PlainTextResponse("Another site can't send this request.", 403)
        if self._token and not compare_digest(_offered_token(headers), self._token):
            challenge = {"WWW-Authenticate": 'Basic realm="spinmeter", charset="UTF-8"'}
            return PlainTextResponse(
                "Sign in with any user name, and the site's token as the password.", 401, challenge
            )
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, and so read it. With a number it can't."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ip_address(name).is_loopback or bool(self._token)
        except ValueError:
            return False


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers send one of these headers or both, and other programs neither."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]


def _offered_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.encode("latin-1")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(value).partition(b":")[2]
    return b""
