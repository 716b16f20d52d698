"""How far a request to raise or lower something goes."""

import re

from annai.agent.carnav.state import CarRequest

_ALL_THE_WAY = re.compile(
    "最大|最小|さいだい|さいしょう|まっくす|max|一番|いちばん|限界|目一杯|めいっぱい|最も"
)
_ANY_RANGE = 99


def steps(request: CarRequest) -> int:
    """One, unless the driver said 二段階 or 最大."""
    if _ALL_THE_WAY.search(request.opening.utterance.key):
        return _ANY_RANGE
    return max(1, int(request.get("count") or 1))
