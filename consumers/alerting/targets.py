"""Where messages go, through Apprise. No address, and nothing that Apprise says, leaves this module."""

import hashlib
import logging
import re
from copy import copy

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, OverflowMode
from apprise.plugins.custom_json import NotifyJSON
from apprise.plugins.email import NotifyEmail
from apprise.utils.parse import parse_urls

from consumers.alerting.wording import compose
from storage.alerting.outbox import Notice
from storage.errors import BadInput

# The cause of a failure is only in its debugging lines, beside the secrets.
logging.getLogger("apprise").setLevel(logging.DEBUG)
for _library in ("apprise", "urllib3"):
    logging.getLogger(_library).propagate = False

ROOM_FOR_TEXT = 0.85  # the rest is for escapes

_STATUS = re.compile(r"error=([1-5]\d\d)\b")
_CAUSES = {
    "certificate": "its TLS certificate isn't trusted",
    "timed out": "it didn't answer in time",
    "connection refused": "it refused the connection",
    "failed to resolve|name or service|nodename nor|name resolution": "its host name is unknown",
    r"\(53[045]\b": "it refused the login",
    "starttls": "it offers no STARTTLS",
}


class Target:
    def __init__(self, service: NotifyBase, identity: str) -> None:
        self._service = service
        # A slow hash, because the name is shown and the address may hold a weak password.
        fingerprint = hashlib.scrypt(identity.encode(), salt=b"spinmeter", n=2**14, r=8, p=1).hex()[:8]
        self.name = f"{service.service_name} {fingerprint}"

    def send(self, notice: Notice) -> str | None:
        """Gives the cause, if it failed."""
        service = self._service
        title, body = compose(notice, int(ROOM_FOR_TEXT * service.body_maxlen))
        if isinstance(service, NotifyJSON):
            service.payload_extras["id"] = notice.id
        sender = Apprise(service, asset=service.asset)
        with sender.notify(body, title, body_format=NotifyFormat.TEXT, log_level=logging.DEBUG) as result:
            return None if result else _cause("\n".join(entry.message for entry in result.logs()))


def open_targets(addresses: str, timeout: float) -> list[Target]:
    asset = AppriseAsset(
        app_id="spinmeter",
        app_desc="spinmeter",
        http_redirects=False,  # a redirected POST becomes a GET, whose success would pass for a delivery
        async_mode=False,  # with the next, it keeps sends off a pool of threads that dead targets could fill
        service_timeout=0,
    )
    found = []
    for url in parse_urls(addresses) or [""]:  # type: ignore[no-untyped-call]
        if (service := Apprise.instantiate(url, asset)) is None:
            raise BadInput("Apprise can't use this address; it should look like json://host/path or slack://A/B/C")
        service.optional = False  # which would report a failure as success
        # What the address sets is on the instance already. Apprise's own 4 s would send to a slow target for ever.
        vars(service).setdefault("socket_read_timeout", timeout)
        vars(service).setdefault("overflow_mode", OverflowMode.TRUNCATE)
        found += _by_recipient(service, url) if isinstance(service, NotifyEmail) else [Target(service, url)]
    return found


def _by_recipient(service: NotifyEmail, url: str) -> list[Target]:
    """Or one that is refused would have the others get every retry."""
    found = []
    for recipient in service.targets:
        alone = copy(service)
        alone.targets = [recipient]
        found.append(Target(alone, f"{url} {recipient[1]}"))
    if not found:
        raise BadInput("the mail address names no valid recipient")
    return found


def _cause(logged: str) -> str:
    if status := _STATUS.search(logged):
        return f"it answered HTTP {status[1]}"
    known = (words for sign, words in _CAUSES.items() if re.search(sign, logged, re.IGNORECASE))
    return next(known, "it didn't accept the message")
