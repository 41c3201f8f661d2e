"""The web role, beside whatever else the process does."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from ipaddress import ip_address
from threading import Event

import uvicorn
from yarl import URL

from monitor.roles.thread import RoleThread
from monitor.services import Services
from monitor.web.access import require_token_if_exposed
from monitor.web.app import create_app
from monitor.web.pasted import PastedScorer
from storage.errors import SpinmeterError

log = logging.getLogger(__name__)

USUAL_PORT = 8642


class SiteThread(RoleThread):
    def __init__(self, services: Services, listener: socket.socket) -> None:
        host, port = listener.getsockname()[:2]
        self.url = str(
            URL.build(scheme="http", host="localhost" if ip_address(host).is_unspecified else host, port=port)
        )
        self.pasted = PastedScorer(services)
        config = uvicorn.Config(
            create_app(services, self.pasted),
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        super().__init__("site", partial(self._serve, listener))

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._server.should_exit = True
        super().__exit__(failure)

    def _serve(self, listener: socket.socket, _: Event) -> None:
        try:
            self._server.run([listener])
        except BaseException as error:  # uvicorn exits where it can't start
            raise SpinmeterError(f"the site stopped: {error}") from error
        if not self._server.should_exit:
            raise SpinmeterError("the site stopped: its server ended")


@contextmanager
def open_site(services: Services, *, alone: bool = True) -> Iterator[SiteThread | None]:
    """A port that can't be had is an error only where the site is `alone`: other roles go on without it."""
    host, port = services.settings.web_host, services.settings.web_port
    try:
        family, *_, address = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise SpinmeterError(f"setting web_host: {host} is neither an address nor a known name") from None
    require_token_if_exposed(services.settings, str(address[0]))
    try:
        listener = _listen(str(address[0]), port, family)
    except OSError as error:
        problem = f"can't serve the site on {host}, port {port or 0}: {os.strerror(error.errno or 0).lower()}"
        if alone:
            raise SpinmeterError(problem) from error
        log.warning("%s; the other roles go on without it", problem)
        listener = None
    if listener is None:
        yield None
        return
    with listener, SiteThread(services, listener) as site:
        log.info("the site is at %s", site.url)
        yield site


def _listen(address: str, port: int | None, family: socket.AddressFamily) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((address, USUAL_PORT), family=family)
    return socket.create_server((address, port or 0), family=family)
