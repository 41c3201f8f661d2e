"""Which article a page is. Ids and canonical addresses are often wrong, so the text has to agree with them."""

from dataclasses import replace

from sqlalchemy import Connection

from monitor.pages.extract import Page
from storage import addresses, articles, sketches
from storage.errors import BadInput
from storage.fetching import entries, sightings
from storage.fetching.entries import Waiting
from storage.fetching.sightings import Sighting
from storage.hashing import digest
from storage.records import Article

# The likeness of a text to itself after each kind of change.
REWRITTEN = 0.2
EDITED = 0.5
REPOSTED = 0.9
# How much of an excerpt lies in the whole, and how long it is beside it.
EXCERPTED = 0.95
LONGEST_EXCERPT = 0.9
OPENING = 300  # characters


def identify(connection: Connection, article: Article, waiting: Waiting, page: Page | None) -> Article | None:
    """`article` comes with its link's key as its id. It goes with the id that it first had, at its best address.

    `page` is None where the text is the feed's. The result is None for a mere part of a text that is known whole.
    """
    canonical = page and page.canonical
    address = addresses.clean(canonical) if canonical and _is_plausible(canonical, article.url) else article.url
    new = _sighting(article, waiting, address)
    sharing = sightings.sharing_a_clue(connection, new)
    _drop_stand_ins(connection, new, sharing)
    earlier = [old for old in sharing if old.size]
    article_id = next((old.article_id for old in earlier if _is_same(new, old)), article.id)
    if article_id != article.id:
        articles.drop_unread(connection, article.id)
    if any(old.article_id == article_id and _is_excerpt(new, old, from_feed=page is None) for old in earlier):
        return None
    claimants = {old.article_id for old in earlier if old.canonical_key == new.canonical_key}
    if claimants - {article_id} or (not claimants and entries.is_listed(connection, new.canonical_key)):
        address = article.url  # that canonical address is another story's, or may be
    sightings.save(connection, replace(new, article_id=article_id))
    article = replace(article, id=article_id, url=address)
    others = [old for old in earlier if old.article_id == article_id and old.link_key != new.link_key]
    return replace(article, title=_latest_title(connection, article, page, others))


def needs_stand_in(connection: Connection, article: Article, waiting: Waiting) -> bool:
    """Whether an unread page needs a row of its own. That row replaces those of the entry's earlier links."""
    new = _sighting(article, waiting, article.url)
    sharing = sightings.sharing_a_clue(connection, new)
    if read := next(
        (old for old in sharing if old.size and (old.link_key == new.link_key or _is_same_entry(new, old))), None
    ):
        return read.article_id == article.id
    _drop_stand_ins(connection, new, sharing)
    sightings.save(connection, new)
    return True


def _sighting(article: Article, waiting: Waiting, address: str) -> Sighting:
    guid = None if "guid" in waiting.shared else waiting.entry.guid
    published = None if "published" in waiting.shared else waiting.entry.published
    # An id that is an address on the story's own site holds in all of that site's feeds, whatever they are called.
    scope = "" if guid and _is_plausible(guid, article.url) else article.outlet
    return Sighting(
        link_key=article.id,
        article_id=article.id,
        canonical_key=addresses.key(address),
        guid_key=guid and digest(scope, guid),
        time_key=digest(waiting.feed_url, str(published.timestamp())) if published else None,
        title_key=_title_key(article.outlet, article.title),
        opening_key=digest(article.outlet, article.body[:OPENING]) if article.body else None,
        sketch=sketches.sketch(article.body),
        size=len(article.body),
        listed=waiting.first_seen,
    )


def _title_key(outlet: str, title: str) -> str:
    return digest(outlet, title.casefold())


def _latest_title(connection: Connection, article: Article, page: Page | None, other_links: list[Sighting]) -> str:
    """An entry that lags behind an edit doesn't undo it: a headline is back only when the page shows it."""
    if page and page.title:
        shown = _title_key(article.outlet, page.title)
        if page.title == article.title or any(other.title_key == shown for other in other_links):
            return page.title
    return articles.title_that_replaced(connection, article.id, article.title) or article.title


def _drop_stand_ins(connection: Connection, new: Sighting, sharing: list[Sighting]) -> None:
    for old in sharing:
        if not old.size and old.link_key != new.link_key and _is_same_entry(new, old):
            articles.drop_unread(connection, old.article_id)


def _is_same_entry(new: Sighting, old: Sighting) -> bool:
    """All there is to go by where one of the two has no text."""
    has_clue = new.time_key is not None or (new.guid_key is not None and new.guid_key == old.guid_key)
    return has_clue and (new.title_key, new.time_key) == (old.title_key, old.time_key)


def _is_same(new: Sighting, old: Sighting) -> bool:
    if new.link_key == old.link_key:
        return True
    likeness, containment = sketches.likeness(new.sketch, old.sketch), sketches.containment(new.sketch, old.sketch)
    same_title = new.title_key == old.title_key
    same_address = new.canonical_key == old.canonical_key
    same_guid = new.guid_key is not None and new.guid_key == old.guid_key
    same_time = new.time_key is not None and new.time_key == old.time_key
    one_listing = new.listed == old.listed
    clues = same_address + same_guid + same_time
    if same_address and containment >= EXCERPTED:
        return True
    if clues >= 2 and ((same_title and same_time) or containment >= REWRITTEN):
        return True
    if same_title:
        return likeness >= (REWRITTEN if clues else REPOSTED)
    # Two headlines in one listing are two stories, even if they were written from one template.
    if not clues:
        return not one_listing and likeness >= REPOSTED
    return likeness >= (REPOSTED if one_listing else EDITED)


def _is_excerpt(new: Sighting, old: Sighting, from_feed: bool) -> bool:
    """A feed's teaser, or a cut-down copy such as an AMP page that names the whole one as canonical."""
    is_copy = new.link_key != new.canonical_key == old.link_key
    is_part = from_feed or (is_copy and sketches.containment(new.sketch, old.sketch) >= EXCERPTED)
    return is_part and new.size < LONGEST_EXCERPT * old.size


def _is_plausible(canonical: str, address: str) -> bool:
    """Not another site's page, which would be its article, and not the home page or a section above this one."""
    try:
        claimed, actual = addresses.parse(canonical), addresses.parse(address)
    except BadInput:
        return False
    same_port = claimed.port == actual.port or (claimed.is_default_port() and actual.is_default_port())
    return (
        addresses.site(canonical) == addresses.site(address) and same_port and not addresses.is_above(claimed, actual)
    )
