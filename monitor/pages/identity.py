"""Which article a page is. Ids and canonical addresses are often wrong, so the text has to agree with them."""

from dataclasses import replace

from sqlalchemy import Connection

from storage import addresses, articles, entries, sightings, sketches
from storage.entries import Waiting
from storage.errors import BadInput
from storage.records import Article
from storage.sightings import Sighting

# The likeness of a text to itself after each kind of change.
REWRITTEN = 0.2
EDITED = 0.5
REPOSTED = 0.9


def identify(connection: Connection, article: Article, waiting: Waiting, canonical: str | None) -> Article:
    """`article` comes with its link's key as its id. It goes with the id that it first had, at its best address."""
    address = addresses.clean(canonical) if canonical and _is_plausible(canonical, article.url) else article.url
    guid = None if "guid" in waiting.shared else waiting.entry.guid
    published = None if "published" in waiting.shared else waiting.entry.published
    new = Sighting(
        link_key=article.id,
        article_id=article.id,
        canonical_key=addresses.key(address),
        guid_key=guid and addresses.digest(article.outlet, guid),
        time_key=addresses.digest(waiting.feed_url, str(published.timestamp())) if published else None,
        title_key=addresses.digest(article.outlet, article.title.casefold()),
        sketch=sketches.sketch(article.body),
        listed=waiting.first_seen,
    )
    earlier = sightings.sharing_a_clue(connection, new)
    article_id = next((old.article_id for old in earlier if _is_same(new, old)), article.id)
    claimants = {old.article_id for old in earlier if old.canonical_key == new.canonical_key}
    if claimants - {article_id} or (not claimants and entries.is_listed(connection, new.canonical_key)):
        address = article.url  # that canonical address is another story's, or may be
    sightings.save(connection, replace(new, article_id=article_id))
    if article_id != article.id:
        articles.drop_unread(connection, article.id)
    return replace(article, id=article_id, url=address)


def _is_same(new: Sighting, old: Sighting) -> bool:
    if new.link_key == old.link_key:
        return True
    likeness = sketches.likeness(new.sketch, old.sketch)
    same_title = new.title_key == old.title_key
    same_address = new.canonical_key == old.canonical_key
    same_guid = new.guid_key is not None and new.guid_key == old.guid_key
    same_time = new.time_key is not None and new.time_key == old.time_key
    if same_address + same_guid + same_time >= 2:
        return True
    if same_title:
        return likeness >= (REWRITTEN if same_address or same_guid or same_time else REPOSTED)
    # Two headlines in one listing are two stories, even if they were written from one template.
    return likeness >= (REPOSTED if new.listed == old.listed else EDITED)


def _is_plausible(canonical: str, address: str) -> bool:
    """Not another site's page, which would be its article, and not the home page or a section above this one."""
    try:
        claimed, actual = addresses.parse(canonical), addresses.parse(address)
    except BadInput:
        return False
    below = actual.path.rstrip("/").removesuffix("/amp").startswith(claimed.path.rstrip("/") + "/")
    same_port = claimed.port == actual.port or (claimed.is_default_port() and actual.is_default_port())
    return addresses.site(canonical) == addresses.site(address) and same_port and bool(claimed.query or not below)
