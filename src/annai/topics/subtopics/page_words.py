"""The words of search results, and how alike two pages are by them."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from annai.corpora.documents import Document
from annai.topics.counting import Counts, count_words
from annai.topics.lda.compiling import Array
from annai.topics.words import content_words

_WEB_WORDS = frozenset(
    content_words("""
    wikipedia wiki encyclopedia free home homepage page site website web welcome official online information
    info htm php asp aspx jsp cfm shtml index default en ja jp co net org article search find link click new
    main ページ サイト ホーム ホームページ 公式サイト 情報 一覧 検索 記事 まとめ リンク
    """)
)
_SEPARATORS = re.compile(r"%[0-9a-fA-F]{2}|[\W_]+")
_STEM_LENGTH = 6
_STEPS = 4
_OWN_WEIGHT = 0.15
_CENTRING = 0.75
"""With all of the average page gone, a subtopic that fills most of the pages would fall apart."""
RARITY_POWER = 0.5
UNRELATED = 0.2
"""The usual similarity of pages that have nothing to do with each other."""


def page_words(pages: Sequence[Document], workers: int | None) -> tuple[Counts, sparse.csr_matrix]:
    """The words to show, and the stems to compare. These count a title twice, and take in the address."""
    common = _WEB_WORDS | set(content_words(pages[0].query))
    shown = (f"{page.whole}\n{' '.join(page.suggestions)}" for page in pages)
    hints = (f"{page.title}\n{_SEPARATORS.sub(' ', page.url)}" for page in pages)
    both = count_words([*shown, *hints], workers=workers)
    both = both.only(np.array([word not in common for word in both.words], bool))
    stems = count_words([word[:_STEM_LENGTH] if word.isascii() else word] for word in both.words).matrix
    words, hinted = both.matrix[: len(pages)], both.matrix[len(pages) :]
    return Counts(words, both.words), (words + hinted) @ stems


def smoothed_similarity(vectors: sparse.csr_matrix) -> Array:
    """Cosines, after each page has taken on the words of pages like it, less most of the average page.

    Two snippets on one subject often share no word, but they share neighbours.
    """
    cosines = (vectors @ vectors.T).toarray().astype(float)
    links = cosines - np.diag(cosines.diagonal())
    strengths = np.sqrt(links.sum(1) + 1e-9)
    links /= np.outer(strengths, strengths)
    # Each page is kept as a blend of the pages, which is far smaller than a vector over words.
    blends = own = np.eye(len(links))
    for _ in range(_STEPS):
        blends = _OWN_WEIGHT * own + links @ blends
        blends /= np.sqrt(((blends @ cosines) * blends).sum(1, keepdims=True).clip(1e-12))
    blends -= _CENTRING * blends.mean(0)
    products = blends @ cosines @ blends.T
    lengths = np.sqrt(products.diagonal().clip(1e-12))
    centred = products / np.outer(lengths, lengths)
    # Where every page is near the average, what is left is noise. Pages with the same words stay together.
    return np.asarray(np.maximum(centred, cosines) * np.outer(cosines.diagonal(), cosines.diagonal()))
