"""A dendrogram as lines and labels, with its leaves down the left."""

from typing import NamedTuple

from scipy.cluster.hierarchy import leaves_list

from annai.topics.refining.fitting import Dendrogram

_LEFT, _WIDTH, _TOP, _ROW = 380, 500, 28, 14


class Drawing(NamedTuple):
    height: float
    cut_x: float
    leaves: list[tuple[float, str, int]]
    """Each one's y, words and topic."""
    branches: list[tuple[str, int]]
    """Each one's SVG path and topic, which is -1 above the cut."""


def draw(dendrogram: Dendrogram) -> Drawing:
    tree = dendrogram.tree
    scale = _WIDTH / max(tree[-1, 2], dendrogram.cut, 1e-9)
    rows = {leaf: _TOP + row * _ROW for row, leaf in enumerate(leaves_list(tree).tolist())}
    nodes = [
        (float(_LEFT), float(rows[leaf]), int(topic)) for leaf, topic in enumerate(dendrogram.leaf_topics)
    ]
    leaves = [
        (y, " ".join(words), topic) for (_, y, topic), words in zip(nodes, dendrogram.leaf_words, strict=True)
    ]
    branches = []
    for first, second, distance, _ in tree.tolist():
        (x1, y1, topic), (x2, y2, _) = nodes[int(first)], nodes[int(second)]
        x = round(_LEFT + distance * scale, 1)
        nodes.append((x, (y1 + y2) / 2, topic if distance <= dendrogram.cut else -1))
        branches.append((f"M{x1} {y1}H{x}V{y2}H{x2}", nodes[-1][2]))
    return Drawing(_TOP + len(rows) * _ROW, _LEFT + dendrogram.cut * scale, leaves, branches)
