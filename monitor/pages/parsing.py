"""HTML to a tree: all of it, or none."""

from lxml.etree import LxmlError
from lxml.html import HtmlElement, HTMLParser, fromstring
from trafilatura.utils import repair_faulty_html

from storage.errors import BadInput

_NOT_HTML = "not an HTML page"


def parse_html(html: str) -> HtmlElement:
    beginning = html[:50].lower()
    # Without `huge_tree`, libxml2 stops in silence at an inline image of 10 MB, or at 256 unclosed tags.
    parser = HTMLParser(huge_tree=True, encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False)
    try:
        tree = fromstring(repair_faulty_html(html, beginning).encode(errors="ignore"), parser=parser)
    except LxmlError:
        raise BadInput(_NOT_HTML) from None
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise BadInput("its tags nest too deeply to read")
    if "html" not in beginning and len(tree) < 2:
        raise BadInput(_NOT_HTML)
    for head in tree.findall("head"):
        head.tag = "div"  # where a page leaves out its `body` tag, libxml2 puts the article here
    return tree
