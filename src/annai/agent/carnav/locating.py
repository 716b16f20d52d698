"""From the queries of a request to a place, or to the question that settles it."""

import re
from collections import Counter
from dataclasses import replace

from annai.agent.carnav import gazetteer, wording
from annai.agent.carnav.recalling import referent
from annai.agent.carnav.state import CarReply, CarRequest, Place
from annai.agent.plugin import Option, Query, Reply, Slot
from annai.corpora.addresses import address_of
from annai.places.geometry import distance_m
from annai.places.records import PREFECTURE, TOWN, Site

# One namesake is taken without asking when it is near, and the next is this many times as far.
_FARTHER = 4
_SPOKEN_NAMESAKES = 4
_OFFERED_NAMESAKES = 30
_PINNED = re.compile(r"(.+)@(-?[0-8]?\d(?:\.\d+)?),(-?(?:1[0-7]|\d)?\d(?:\.\d+)?)")
_REFERENCES = re.compile(
    "(?P<here>ここ|現在地|現在位置|今いる|いまいる|この場所)|(?P<there>そこ|その(?:近く|辺|へん|周辺|場所)|(?:さっき|先ほど|その)の?(?:お?店|とこ|場所))"
    "|(?P<destination>目的地|もくてきち|行き先|到着地|現地)|(?P<home>自宅|じたく|自分の家|(?<![一-鿿])家)"
)
_NEARBY = re.compile("近|ちかく|周|まわり|辺|へん|そば|あたり|着いたら|^そこ[ので]")


def place_slot(question: str | None = None) -> Slot:
    return Slot("place", question, alternatives=("address", "postal_code", "phone"))


def place_of(site: Site) -> Place:
    return Place(site.area + site.name if site.kind == TOWN else site.name, site.lat, site.lon)


def pin(place: Place) -> str:
    """A query's value that means this very place."""
    return f"{place.name}@{place.lat:.7f},{place.lon:.7f}"


def pinned(value: object) -> Place | None:
    found = _PINNED.fullmatch(str(value))
    return Place(found[1], float(found[2]), float(found[3])) if found else None


def named_places(request: CarRequest) -> list[Query]:
    return [query for query in request.queries if query.entity in place_slot().entities]


def locate(request: CarRequest, named: list[Query] | None = None) -> Place | CarReply | None:
    """The place that the request names, the question to ask about it, or None if it names none."""
    if not (named := named_places(request) if named is None else named):
        return None
    entity, value = named[-1].entity, str(named[-1].value)
    if entity in ("postal_code", "phone"):
        return _by_number(entity, value)
    unknown = f"「{value}」がどこか分かりません。場所の名前か住所をお願いします。"
    if reference := _REFERENCES.fullmatch(value):
        return referred(request, reference.lastgroup) or Reply(unknown, ask="place")
    if place := pinned(value):
        return place
    if value.isdecimal():
        return Reply(unknown, ask="place")
    sites = gazetteer.find(value, request.position)
    if len(sites) != 1 and len(named) > 1:  # 広島にある府中
        sites = gazetteer.find(f"{named[-2].value}の{value}", request.position) or sites
    if len(sites) > 1:
        return _one_of(sites, request)
    return place_of(sites[0]) if sites else Place(value)


def _by_number(entity: str, digits: str) -> Place | CarReply:
    """The name holds the number, so that the driver hears whether it was recognised rightly."""
    if entity == "phone":
        site = next(iter(gazetteer.by_phone(digits)), None)
        number = _phone_number(digits)
        return replace(place_of(site), name=f"{site.name}（{number}）") if site else Place(number)
    if not (address := address_of(digits)):
        return Reply(f"郵便番号{digits}は見つかりません。場所をもう一度お願いします。", ask="place")
    name = f"〒{digits} {address}"
    return next((Place(name, *site.point) for site in gazetteer.at_address(address)), Place(name))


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
    return {"there": referent(request), "destination": state.destination, "home": state.home}.get(
        reference or ""
    )


def search_centre(request: CarRequest) -> Place | CarReply | None:
    """The place to search around, or None for the car's own."""
    if located := locate(request):
        return located
    return next(filter(None, (referred(request, each) for each in references(request, nearby=True))), None)


def line_of(request: CarRequest) -> str | None:
    line = request.get("line")
    return None if line is None else str(line)


def _one_of(sites: list[Site], request: CarRequest) -> Place | CarReply:
    position = request.position
    if position:
        sites = sorted(sites, key=lambda site: distance_m(position, site.point))
        first, second = (distance_m(position, site.point) for site in sites[:2])
        # A prefecture is meant from afar: 香川 is not just the station nearby.
        is_rivalled = any(site.kind == PREFECTURE and site.area not in sites[0].area for site in sites[1:])
        if first <= gazetteer.NEAR_M and second >= _FARTHER * first and not is_rivalled:
            return place_of(sites[0])
    elif len(sites) > _OFFERED_NAMESAKES:
        return Reply(
            f"{sites[0].name}はたくさんあります。市区町村の名前を付けて言ってください。", ask="place"
        )
    count, sites = len(sites), sites[:_OFFERED_NAMESAKES]
    options = []
    for site, label in zip(sites, _labels(sites, request), strict=True):
        by_distance = ("近い",) if site is sites[0] else ("遠い",) if site is sites[-1] else ()
        aliases = (gazetteer.area_of(site), site.note, *(by_distance if position else ()))
        options.append(Option(label, Query("place", pin(place_of(site))), aliases))
    spoken = "と、".join(option.label for option in options[:_SPOKEN_NAMESAKES])
    rest = (
        f"など、{count}か所あります。どれですか？"
        if count > _SPOKEN_NAMESAKES
        else "があります。どちらですか？"
    )
    results = tuple(Place(option.label, *site.point) for option, site in zip(options, sites, strict=True))
    return Reply(spoken + rest, replace(request.state, results=results), options=options)


def _labels(sites: list[Site], request: CarRequest) -> list[str]:
    """Each name with as little as tells it from the others."""
    areas = list(map(gazetteer.area_of, sites))
    prefectures = list(map(gazetteer.prefecture_in, areas))
    wheres = prefectures if len(set(prefectures)) == len(sites) else areas
    labels = [
        f"{where}の{site.name}" if where and not where.endswith(site.name) else where or site.name
        for site, where in zip(sites, wheres, strict=True)
    ]
    counts = Counter(labels)
    for index, (site, label) in enumerate(zip(sites, labels, strict=True)):
        if counts[label] > 1 or not wheres[index]:
            if request.position and not site.note:
                detail = wording.bearing_and_length(request.position, site.point)
            else:
                detail = site.note or f"{gazetteer.landmark_near(site.point).name}の近く"
            labels[index] = f"{label}（{detail}）"
    return labels


def _phone_number(digits: str) -> str:
    import phonenumbers  # slow to import, and seldom needed

    try:
        number = phonenumbers.parse(digits, "JP")
    except phonenumbers.NumberParseException:
        return digits
    formatted = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return formatted if formatted.replace("-", "") == digits else digits
