"""Web addresses: the form to show, and the key that is the same for every spelling of one page."""

import re

from yarl import URL

from storage.errors import BadInput
from storage.hashing import digest

# Only what is known to track: any other parameter may be what names the article.
_TRACKING = re.compile(
    r"(?:utm|at|ns|mc|pk|mtm|hsa|itm|oly|vero|guce|gad|wt)[_.]\w+|_hs(?:enc|mi)|_g[al]|(?:fb|g|d|ms|tw|tt|y)clid|gclsrc|[gw]braid"
    r"|cmp|cmpid|ocid|ncid|icid|intcid|intcmp|smid|smtyp|ito|xtor|maca|igshid"
    r"|mkt_tok|mbid|taid|ftag|ref_src|ref_url|referrer|guccounter|traffic_source|sr_share|spm|rss|cachebuster"
    r"|phpsessid|jsessionid|sessionid|amp",
    re.IGNORECASE,
)
# These name the article on some sites, so they go only when their value names a channel.
_MAYBE_TRACKING = re.compile(
    r"ref|source|src|from|via|mod|partner|feed|feedtype|cid|emc|origin|outputtype|campaign|share", re.I
)
_CHANNEL = re.compile(r"rss|atom|feed|social|twitter|facebook|newsletter|email|home|^amp$", re.IGNORECASE)
_MIRROR = re.compile(r"^(?:(?:www\d?|m|amp|mobile)\.)+(?=[^.]+\.)")
_NOT_A_HOST = re.compile(r"[\s\0]|.{256}")
_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)


def parse(address: str) -> URL:
    try:
        url = URL(address.strip())
        if url.scheme in ("http", "https") and url.host and url.port and not _NOT_A_HOST.search(url.host):
            return url
    except ValueError:
        pass
    # Up to the last @, since an unescaped password is often why it can't be read.
    shown = re.sub(r"(?:(?<=://)|^(?!.*://)).*@", "", address[:2000], count=1)
    raise BadInput(f"not an http or https address: {shown[:200]!r}")


def without_login(address: str) -> str:
    return re.sub(r"(?<=://)[^/?#]*@", "", address, count=1)


def clean(address: str) -> str:
    """Without login, tracking parameters or a place on the page."""
    parse(address)
    rest, _, fragment = without_login(address.strip()).replace(" ", "%20").partition("#")
    path, _, query = rest.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _tracks(pair))
    route = f"#{fragment}" if fragment.startswith(("!", "/")) else ""  # there, the fragment picks the page
    return _SESSION.sub("", path) + (f"?{kept}" if kept else "") + route


def site(address: str) -> str:
    return _MIRROR.sub("", str(parse(address).host).rstrip("."))


def is_above(upper: URL, page: URL) -> bool:
    """Whether `upper` is the home page, or a section that holds `page`."""
    return not upper.query and page.path.rstrip("/").removesuffix("/amp").startswith(upper.path.rstrip("/") + "/")


def host(url: URL) -> str:
    """With its port: the unit of politeness."""
    return f"{url.raw_host}:{url.port}"


def key(address: str) -> str:
    url = parse(clean(address))
    port = "" if url.is_default_port() else str(url.port)
    query = sorted(url.raw_query_string.split("&"))
    return digest(site(address), port, url.raw_path.rstrip("/"), "&".join(query), url.raw_fragment)


def _tracks(pair: str) -> bool:
    name, _, value = pair.partition("=")
    return bool(_TRACKING.fullmatch(name) or (_MAYBE_TRACKING.fullmatch(name) and _CHANNEL.search(value)))
