"""Keeps an article's words from being anything but words, wherever a message ends up."""

import re
from urllib.parse import quote, urlsplit

_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
# Apprise escapes a body only for a service that it knows to read markup. It leaves most titles and all mentions as
# they are, and a webhook can lead anywhere. So each character with a meaning gives way to one that looks like it.
_LOOKALIKES = str.maketrans("@<>[]*_`~|\\#", "＠‹›()∗＿ˋ∼∣∖＃")
_ENTITY = re.compile(r"&(?=\w+;)")


def one_line(text: str, longest: int = 1_000) -> str:
    line = " ".join(_UNSEEN.sub(" ", text).split())
    return line if len(line) <= longest else line[: max(0, longest - 1)].rstrip() + "…"


def inert(text: str, longest: int = 1_000) -> str:
    """No mention, markup or entity, no address with a scheme, and no encoded word for a mail header."""
    line = _ENTITY.sub("＆", one_line(text, longest).translate(_LOOKALIKES))
    return line.replace("://", "∶//").replace("=?", "= ?")


def inert_link(url: str) -> str:
    """The same page, with whatever could end the link or start a mention percent-encoded."""
    parts = urlsplit(url)
    host = quote(parts.netloc, safe=":[]")
    return f"{parts.scheme}://{host}" + quote(parts._replace(scheme="", netloc="").geturl(), safe="%/:?=&#+,!$")
