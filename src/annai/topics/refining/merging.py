"""The dendrogram of topics, and where to cut it."""

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from annai.topics.lda.compiling import Array
from annai.topics.weighting import inverse_frequencies, tf_idf, unit_rows

_MOST_GRAPH_DOCUMENTS = 4000
_NEIGHBOURS = 1.7
"""For each document, in square roots of their number."""
_MOST_TOPICS = 64
_NEAR_ENOUGH = 0.005


def tree_by_words(topic_words: Array, counts: sparse.csr_matrix) -> Array:
    """As published: average linkage on the cosine distance between the topics' TF-IDF vectors."""
    vectors = unit_rows(topic_words * inverse_frequencies(counts))
    return np.asarray(hierarchy.linkage(pdist(vectors, "sqeuclidean") / 2, "average"))


def tree_by_documents(mixtures: Array, counts: sparse.csr_matrix) -> Array:
    """Ward's linkage on how each topic's documents differ from the average document.

    Two topics of one subject seldom share their top words, but they do share their documents.
    """
    documents = tf_idf(counts)
    centres = (documents.T @ mixtures).T / mixtures.sum(0)[:, None]
    return np.asarray(hierarchy.linkage(unit_rows(centres - documents.mean(0).A1), "ward"))


def groups_below(tree: Array, height: float) -> Array:
    """The group of each topic, when those nearer than `height` are merged."""
    return np.asarray(hierarchy.fcluster(tree, height, "distance") - 1)


def height_for(tree: Array, groups: int) -> float:
    """Halfway between the two merges that leave so many groups."""
    heights = np.concatenate([[0], tree[:, 2], [tree[-1, 2] * 1.1]])
    merges = max(len(tree) + 1 - groups, 0)
    return float(heights[merges : merges + 2].mean())


def choose_height(tree: Array, mixtures: Array) -> float:
    """The cut that best keeps each document with its nearest ones, by modularity."""
    mixtures = mixtures[:_MOST_GRAPH_DOCUMENTS]
    links = _nearest(mixtures).tocoo()
    heights = [height_for(tree, groups) for groups in range(2, min(len(tree) + 1, _MOST_TOPICS) + 1)]
    scores = [_modularity(links, main_groups(mixtures, groups_below(tree, height))) for height in heights]
    # The peak is flat, so of the cuts that come near it, the one with the fewest topics is taken.
    return heights[int(np.argmax(np.array(scores) >= max(scores) - _NEAR_ENOUGH * abs(max(scores))))]


def main_groups(mixtures: Array, groups: Array) -> Array:
    return np.asarray((membership(groups).T @ mixtures.T).argmax(0))


def membership(groups: Array, count: int | None = None) -> sparse.csr_matrix:
    """Members × groups, with a one for each member."""
    cells = np.ones(len(groups), np.float32), groups, np.arange(len(groups) + 1)
    return sparse.csr_matrix(cells, shape=(len(groups), count or groups.max() + 1))


def _nearest(mixtures: Array) -> sparse.csr_matrix:
    roots = np.sqrt(mixtures)
    # Whole numbers add up alike in any order, so the product is the same on every processor.
    points = np.round(unit_rows(roots - roots.mean(0)) * 1000).astype(np.float32)
    similarity = points @ points.T
    np.fill_diagonal(similarity, 0)
    count = int(_NEIGHBOURS * len(points) ** 0.5)
    similarity *= similarity >= np.maximum(np.partition(similarity, -count)[:, [-count]], 0)
    return sparse.csr_matrix(similarity)


def _modularity(links: sparse.coo_matrix, groups: Array) -> float:
    if not links.nnz:
        return 0
    weights = links.data / links.data.sum(dtype=float)
    sources, targets = groups[links.row], groups[links.col]
    leaving, arriving = (np.bincount(ends, weights, groups.max() + 1) for ends in (sources, targets))
    return float(weights[sources == targets].sum() - (leaving * arriving).sum())
