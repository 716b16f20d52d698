"""What is no subject for small talk."""

import re

_JAPANESE = "|".join([
    "地震|震度|震災|余震|津波|台風|豪雨|大雨|大雪|洪水|氾濫|浸水|土砂|噴火|竜巻|雪崩|落雷",
    "災害|被災|被害|避難|警報|停電|断水|倒壊|崩落|陥没|孤立|救助|捜索|安否|不明|緊急",
    "火災|火事|[全半]焼|延焼|事故|墜落|脱線|衝突|追突|横転|転落|滑落|転覆|沈没|遭難|爆発|溺|はねられ|ひき逃げ",
    "(?<!必)死(?![角海語球])|亡|殺(?![菌到])|訃報|逝|永眠|他界|老衰|危篤|葬|告別|通夜|追悼|慰霊|遺[体族骨]|犠牲",
    "心肺停止|重[体態傷症]|負傷|軽傷|けが人|怪我|ケガ|搬送|入院|闘病|難病|余命|癌|がん(?=[でのがをに患治]|$)|感染|中毒|熱中症",
    "事件|逮捕|容疑|起訴|被告|送検|有罪|懲役|虐待|暴[行力]|傷害|いじめ|わいせつ|性加害|強盗|窃盗|詐欺|誘拐|放火|襲|刺され",
    "テロ(?!ップ)|戦争|戦闘|紛争|内戦|侵攻|空爆|爆撃|ミサイル|銃|人質|難民|飢餓|倒産|破産|解雇",
])  # fmt: skip
_ENGLISH = "|".join([
    "earthquake|quake|tsunami|typhoon|hurricane|tornado|flood(?:ing)?|wildfire|disaster|evacuation|crash(?:es)?",
    "death|dead(?:ly)?|die|died|fatal|funeral|injured|kill(?:ed|ing)?|murder|suicide|victim|outbreak|cancer",
    "shooting|terror(?:ism|ist)?|war|bomb(?:ing)?|attack|arrested|abuse|hostage",
])  # fmt: skip
_GRAVE = re.compile(rf"{_JAPANESE}|(?<![a-z])(?:{_ENGLISH})s?(?![a-z])", re.IGNORECASE)


def is_grave(text: str) -> bool:
    """Whether it speaks of a disaster, a death, an illness or a crime."""
    return bool(_GRAVE.search(text))
