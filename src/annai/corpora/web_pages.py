"""HTML as the text that a reader sees."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

_UNSEEN = ["script", "style", "noscript", "template", "rt", "rp"]
_FURNITURE = "nav, aside, body > header, body > footer, [role=navigation], [hidden]"
_BLOCKS = "p, br, div, li, dt, dd, td, th, h1, h2, h3, h4, h5, h6, pre, blockquote, section, article"


class WebPage(NamedTuple):
    title: str
    text: str


def parse_html(html: str) -> WebPage:
    """A page or a fragment, with a line for each block, and without its menus and ruby."""
    tree = LexborHTMLParser(html)
    title = tree.css_first("title")
    tree.strip_tags(_UNSEEN)
    for node in reversed(tree.css(_FURNITURE)):
        node.decompose()
    for node in tree.css(_BLOCKS):
        node.insert_before("\n")
        node.insert_after("\n")
    lines = (" ".join(line.split()) for line in (tree.body.text() if tree.body else "").split("\n"))
    return WebPage(title.text(strip=True) if title else "", "\n".join(filter(None, lines)))
