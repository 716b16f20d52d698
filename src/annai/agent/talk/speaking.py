"""A topic as it is said aloud."""

import re
from typing import TYPE_CHECKING

from annai.topics.proposal.candidates import Candidate

if TYPE_CHECKING:
    from annai.topics.proposal.pool import Reasons

_UNSPOKEN = re.compile(
    r"[^。！？\n]{0,20}https?://[!-~]+[^。！？\n]{0,20}。?|【[^】]*】|\[[^\]]*\]|[#＃]\S+|[（(][^（()）]*[)）]\s*$|\s[-|｜–—]\s[^-|｜]*$"
)
_SENTENCE = re.compile(r"[^。！？!?\n]+[。！？!?]*[」』]?")
_MOST_SENTENCE = 120
_MOST_SENTENCES = 5
_NOUN = re.compile(r".*[^ぁ-ゖ]$")
_POLITE = re.compile(r"(?:です|ます|ました|でした|ません)[よね]?[。！!]$")


def opening(candidate: Candidate, reasons: "Reasons", recent: set[str], *, is_unprompted: bool) -> str:
    """A lead-in that says why, and then the topic."""
    liked = next(filter(_NOUN.match, reasons.interests), "")
    trend = next(filter(_NOUN.match, reasons.trends), "")
    if liked in recent:
        lead = f"さっきの{liked}といえば、"
    elif trend:
        lead = f"最近、{trend}が話題になっていますね。"
    elif liked:
        lead = (
            f"{candidate.category.replace('・', 'や')}の話をひとつ。"
            if candidate.category
            else f"{liked}といえば、"
        )
    else:
        lead = "ところで、" if is_unprompted else "そういえば、"
    return lead + opener(candidate)


def opener(candidate: Candidate) -> str:
    if candidate.opener:
        return candidate.opener
    headline = next(iter(_sentences(candidate.title, whole=True) or _sentences(candidate.text)), "")
    if _POLITE.search(headline):
        return headline
    return f"「{headline.rstrip('。')}」という{'ニュース' if candidate.time else '話'}があります。"


def details(candidate: Candidate) -> list[str]:
    """The sentences that follow the opener, one for each 「もっと教えて」."""
    said = opener(candidate)
    return [each for each in _sentences(candidate.text) if each.rstrip("。") not in said][:_MOST_SENTENCES]


def _sentences(text: str, *, whole: bool = False) -> list[str]:
    plain = _UNSPOKEN.sub("", text)
    pieces = (" ".join(piece.split()) for piece in ([plain] if whole else _SENTENCE.findall(plain)))
    # A feed's summary often breaks off in the middle of its last sentence.
    return [
        piece[:_MOST_SENTENCE] for piece in pieces if piece and (whole or not piece.endswith(("…", "...")))
    ]
