"""From the queries of a request to a place, or to the question that settles it."""

import re
from dataclasses import replace

from annai.agent.carnav import gazetteer
from annai.agent.carnav.gazetteer import Site
from annai.agent.carnav.state import CarReply, CarRequest, Place
from annai.agent.plugin import Option, Query, Reply, Slot
from annai.corpora.addresses import address_of

# One namesake is taken without asking when it is this near, and the next is this many times as far.
_NEAR_M = 60_000
_FARTHER = 4
_REFERENCES = re.compile(
    "(?P<here>ここ|現在地|現在位置|今いる|いまいる|この場所)|(?P<there>そこ|その(?:近く|辺|へん|周辺|場所))"
    "|(?P<destination>目的地|もくてきち|行き先|到着地|現地)|(?P<home>自宅|じたく|(?<![一-鿿])家)"
)
_NEARBY = re.compile("近|ちかく|周|まわり|辺|へん|そば|あたり|着いたら|^そこ[ので]")


def place_slot(question: str | None = None) -> Slot:
    return Slot("place", question, alternatives=("address", "postal_code", "phone"))


def locate(request: CarRequest) -> Place | CarReply | None:
    """The place that the request names, the question to ask about it, or None if it names none."""
    named = [query for query in request.queries if query.entity in place_slot().entities]
    if not named:
        return None
    entity, value = named[-1].entity, str(named[-1].value)
    if entity == "postal_code":
        if address := address_of(value):
            return Place(f"〒{value} {address}")
        return Reply(f"郵便番号{value}は見つかりません。場所をもう一度お願いします。", ask="place")
    if entity == "phone":
        return Place(_phone_number(value))
    unknown = f"「{value}」がどこか分かりません。場所の名前か住所をお願いします。"
    if reference := _REFERENCES.fullmatch(value):
        return referred(request, reference.lastgroup) or Reply(unknown, ask="place")
    sites = gazetteer.find(value)
    if not sites and value.isdecimal():
        return Reply(unknown, ask="place")
    if len(sites) > 1 and len(named) > 1:  # 広島にある府中
        sites = gazetteer.find(f"{named[-2].value}の{value}") or sites
    if len(sites) > 1:
        return _one_of(sites, request)
    return sites[0].place if sites else Place(value)


def references(request: CarRequest, *, nearby: bool = False) -> list[str]:
    """Which of `here`, `there`, `destination` and `home` the message speaks of, or asks to search near."""
    key = (request.opening if nearby else request.understanding).utterance.key
    return [
        found.lastgroup or ""
        for found in _REFERENCES.finditer(key)
        if not nearby or (found.lastgroup != "here" and _NEARBY.search(key, found.start(), found.end() + 4))
    ]


def referred(request: CarRequest, reference: str | None) -> Place | None:
    state = request.state
    if reference == "here":
        return Place("現在地", *request.position) if request.position else None
    return {"there": state.mentioned, "destination": state.destination, "home": state.home}.get(
        reference or ""
    )


def _one_of(sites: list[Site], request: CarRequest) -> Place | CarReply:
    position = request.position
    if position:
        sites = sorted(sites, key=lambda site: gazetteer.distance_m(position, site.position))
        first, second = (gazetteer.distance_m(position, site.position) for site in sites[:2])
        if first <= _NEAR_M and second >= _FARTHER * first:
            return sites[0].place
    prefectures = [site.area_parts[0] for site in sites]
    options = []
    for site in sites:
        area = site.area_parts[0] if len(set(prefectures)) == len(sites) else site.area
        by_distance = ("近い",) if site is sites[0] else ("遠い",) if site is sites[-1] else ()
        aliases = (site.area, *by_distance) if position else (site.area,)
        options.append(Option(f"{area}の{site.name}", Query("place", f"{site.area}の{site.name}"), aliases))
    question = "と、".join(option.label for option in options) + "があります。どちらですか？"
    results = tuple(Place(option.label, *site.position) for option, site in zip(options, sites, strict=True))
    return Reply(question, replace(request.state, results=results), options=options)


def _phone_number(digits: str) -> str:
    import phonenumbers  # slow to import, and seldom needed

    try:
        number = phonenumbers.parse(digits, "JP")
    except phonenumbers.NumberParseException:
        return digits
    formatted = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return formatted if formatted.replace("-", "") == digits else digits
