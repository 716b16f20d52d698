"""What is no subject for small talk."""

import re

_JAPANESE = (
    "地震|震度|震災|余震|津波|台風|豪雨|洪水|氾濫|浸水|土砂|噴火|竜巻|雪崩|災害|被災|被害|避難|警報|停電|断水|火災|火事|"
    "事故|墜落|脱線|衝突|転落|遭難|爆発|死亡|死者|死去|死傷|死刑|急死|訃報|逝去|亡くな|遺体|犠牲|重体|重傷|負傷|行方不明|安否|"
    "自殺|殺人|殺害|事件|逮捕|容疑|虐待|暴行|強盗|誘拐|テロ(?!ップ)|戦争|戦闘|侵攻|空爆|ミサイル|銃撃|感染|食中毒"
)
_ENGLISH = (
    "earthquake|quake|tsunami|typhoon|hurricane|tornado|flood(?:ing)?|wildfire|disaster|evacuation|crash|"
    "death|dead|die|died|kill(?:ed|ing)?|murder|suicide|shooting|terror(?:ism|ist)?|war|bomb(?:ing)?|victim|outbreak"
)
_GRAVE = re.compile(rf"{_JAPANESE}|(?<![a-z])(?:{_ENGLISH})s?(?![a-z])", re.IGNORECASE)


def is_grave(text: str) -> bool:
    """Whether it speaks of a disaster, a death or a crime."""
    return bool(_GRAVE.search(text))
