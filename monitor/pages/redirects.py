"""Tells a story that has moved from a dead link, which sites send to their home page, a section or an offer."""

import re

from monitor.pages.extract import Page
from monitor.pages.walls import bears_out
from storage import addresses

LEADS_AWAY = "redirects away from the story"

_HOME = re.compile(r"/(?:(?:index|default|home)(?:\.\w+|/)?)?", re.I)
_GATE = re.compile(r"/(?:subscri(?:be|ptions?)|log-?in|sign-?(?:in|up)|register|paywall|404)(?:\.\w+|/)?$", re.I)


def leads_away(link: str, address: str, page: Page, promised: str = "") -> bool:
    """`link` led to `page` at `address`. `promised` is the feed's headline for it."""
    if addresses.key(link) == addresses.key(address):
        return False
    asked, reached = addresses.parse(link), addresses.parse(addresses.clean(address))
    if _HOME.fullmatch(reached.path) and not (reached.query or reached.fragment):
        return True
    if bears_out(promised, page.own_title, fewest=2) or (promised and promised == page.own_title):
        return False
    if _GATE.search(reached.path):
        return True
    if page.published:  # a story, under a new headline
        return False
    # A section's page may well carry the story's blurb, so its text proves nothing.
    return addresses.is_above(reached, asked) or (bool(promised) and not bears_out(promised, page.body, fewest=1))
