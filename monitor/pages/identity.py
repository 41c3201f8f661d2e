"""Which article a page is. Ids and canonical addresses are often wrong, so the text has to agree with them."""

from dataclasses import replace

from sqlalchemy import Connection

from storage import addresses, articles, sightings, sketches
from storage.errors import BadInput
from storage.records import Article
from storage.sightings import Sighting

EDITED = 0.5  # the likeness of a text to itself after an edit
REPOSTED = 0.9


def identify(connection: Connection, article: Article, guid: str | None, canonical: str | None) -> Article:
    """`article` comes with its link's key as its id. It goes with the id that it first had, at its best address."""
    address = addresses.clean(canonical) if canonical and _is_plausible(canonical, article.url) else article.url
    new = Sighting(
        link_key=article.id,
        article_id=article.id,
        canonical_key=addresses.key(address),
        guid_key=guid and addresses.digest(article.outlet, guid),
        title_key=addresses.digest(article.outlet, article.title.casefold()),
        sketch=sketches.sketch(article.body),
        seen=article.revised,
    )
    earlier = sightings.sharing_a_clue(connection, new)
    article_id = next((old.article_id for old in earlier if _is_same(new, old)), article.id)
    if any(old.canonical_key == new.canonical_key and old.article_id != article_id for old in earlier):
        address = article.url  # the site gives that canonical address to other stories too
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
    if same_address or same_guid:
        return likeness >= EDITED or (same_address and same_title)
    return same_title and likeness >= REPOSTED


def _is_plausible(canonical: str, address: str) -> bool:
    """Not another site's page, which would be its article, and not the home page or a section above this one."""
    try:
        claimed, actual = addresses.parse(canonical), addresses.parse(address)
    except BadInput:
        return False
    below = actual.path.rstrip("/").removesuffix("/amp").startswith(claimed.path.rstrip("/") + "/")
    return addresses.site(canonical) == addresses.site(address) and bool(claimed.query or not below)
