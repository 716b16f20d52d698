"""Japanese dates and times, in digits, kanji and kana."""

from annai.nlu.durations import JAPANESE_DURATION, NOT_AFTER_A_NUMERAL, duration_seconds, japanese_amount
from annai.nlu.numerals import SPOKEN
from annai.nlu.times.grammar import DIGIT_RULES, MERIDIEM, Grammar, Rule, clock, half_day, weak, words_rule
from annai.nlu.times.moments import WEEKEND, Moment

_WORDS: dict[str, Moment] = {
    "今日|本日": {"days": 0},
    "明日|あした|翌日": {"days": 1},
    "明後日|あさって|翌々日": {"days": 2},
    "明々後日|明明後日|しあさって": {"days": 3},
    "昨日": {"days": -1},
    "一昨日|おととい|おとつい": {"days": -2},
    "今朝": {"days": 0, "period": "morning"},
    "今夜|今晩|こんや|こんばん": {"days": 0, "period": "night"},
    "明朝|翌朝": {"days": 1, "period": "morning"},
    "明晩": {"days": 1, "period": "night"},
    "昨夜|昨晩": {"days": -1, "period": "night"},
    "今週|こんしゅう": {"weeks": 0},
    "来週|らいしゅう|翌週|次の週": {"weeks": 1},
    "再来週|さらいしゅう": {"weeks": 2},
    "先週": {"weeks": -1},
    "先々週": {"weeks": -2},
    "週末|しゅうまつ|土日|この週末|今度の週末|次の週末": {"weekdays": WEEKEND},
    "今週末|こんしゅうまつ": {"weeks": 0, "weekdays": WEEKEND},
    "来週末|らいしゅうまつ": {"weeks": 1, "weekdays": WEEKEND},
    "先週末": {"weeks": -1, "weekdays": WEEKEND},
    "今月|こんげつ": {"months": 0},
    "来月|らいげつ|翌月": {"months": 1},
    "再来月|さらいげつ": {"months": 2},
    "先月|せんげつ": {"months": -1},
    "月末|げつまつ|末日": {"day": -1},
    "今年": {"years": 0},
    "来年|らいねん|翌年": {"years": 1},
    "再来年|さらいねん": {"years": 2},
    "去年|昨年|きょねん": {"years": -1},
    "一昨年": {"years": -2},
    "元日|元旦": {"month": 1, "day": 1},
    "大晦日|大みそか|おおみそか": {"month": 12, "day": 31},
    "正午": {"hour": 12, "is_24_hour": True},
}
# 説明日, 将来年金 and 日本日程 hold no date; nor do 明日香, 今日的 and こんばんは.
_NOT_A_WORD_END = "(?<![説証発透不将未以従優])(?!(?<=日)本)"
_NOT_A_WORD_START = "(?![香葉子的]|(?<=今日)本(?![当を屋])|(?<=こんばん)[はわ]|(?<=こん[や])く)"
# Short kana words occur inside many others: とうきょう, あすふぁると.
_SHORT_WORDS: dict[str, Moment] = {
    "きょう": {"days": 0},
    "あす": {"days": 1},
    "きのう": {"days": -1},
    "けさ": {"days": 0, "period": "morning"},
    "ゆうべ": {"days": -1, "period": "night"},
    "せんしゅう": {"weeks": -1},
    "ことし": {"years": 0},
    "しょうご": {"hour": 12, "is_24_hour": True},
}
_PERIODS: dict[str, Moment] = {
    "朝|早朝|明け方|未明|あさ": {"period": "morning", "is_weak": True},
    "昼|お昼|昼間|ひる|おひる": {"period": "day", "is_weak": True},
    "夕方|ゆうがた": {"period": "evening", "is_weak": True},
    "夜|晩|深夜|夜中|真夜中|よる|しんや|よなか": {"period": "night", "is_weak": True},
    "午前|午前中|ごぜん|am": {"is_pm": False, "is_weak": True},
    "午後|ごご|pm": {"is_pm": True, "is_weak": True},
}
_WEEKDAYS = ["月|げつ", "火|か", "水|すい", "木|もく", "金|きん", "土|ど", "日|にち"]
_WEEKDAY_OF = {name: number for number, names in enumerate(_WEEKDAYS) for name in names.split("|")}
_WEEKDAY = "([月火水木金土日](?=曜)|(?:げつ|か|すい|もく|きん|ど|にち)(?=ようび)|げつ|にち)(?:曜日?|ようび?)"
_NATIVE_DAYS = {
    **dict(zip(["ついたち", "ふつか", "みっか", "よっか", "いつか"], range(1, 6), strict=True)),
    **dict(zip(["むいか", "なのか", "ようか", "ここのか", "とおか"], range(6, 11), strict=True)),
    **{"じゅうよっか": 14, "はつか": 20, "にじゅうよっか": 24},
}
_NATIVE_DAY = "|".join(_NATIVE_DAYS)
_ERA_STARTS = {"令和": 2019, "平成": 1989, "昭和": 1926}

_ONES = "[一二三四五六七八九]"
_SMALL = f"(?:[0-9]{{1,2}}|[二三四五六七八九]?十{_ONES}?|[〇零]|{_ONES})"
_COUNT = f"(?:[0-9]{{3}}|{_ONES}?百{_SMALL}?|{_SMALL})"
_KANA_ONES = "(?:いち|に|さん|よん?|ご|ろく|しち|なな|はち|く|きゅう)"
_KANA = f"(?:(?:に|さん)?じゅう{_KANA_ONES}?|{_KANA_ONES}|れい)"
_NUMERAL = f"(?=[0-9〇零一二三四五六七八九十百千]){NOT_AFTER_A_NUMERAL}(?<!{_ONES}、)(?<!泊)"
_YEAR = f"(?:[12][0-9]{{3}}|[一二][〇一二三四五六七八九]{{3}}|(?:二千|千[八九]百){_SMALL}?)"
_PARTICLE = (
    r"(?:[にのではも]|だ(?!い)|から|まで|[ごこ]ろ|頃|過ぎ|すぎ|ちょうど|丁度|前|以|より|って"
    r"|[かとを](?![ぁ-ん])|\W|\Z)"
)
# 会議の十分前 does not count from now.
_FROM_NOW = "(?<!の)(?:今から|いまから|今日から)?"
_AWAY = "(後(?![半ろ])|ご(?=[にのではも]|から|まで|\\W|\\Z)|前(?![後半向])|まえ)"
_MINUTES = (
    f"(?:(半(?![分額])|はん)|(?:の(?=[^分]{{1,3}}分前))?({_SMALL}|{SPOKEN})(?:分|[ふぷ]ん)(?!間|かん|後)"
    f"(?:({_SMALL})秒)?(前|まえ)?)?(?:{MERIDIEM})?(?:頃|ごろ|ちょうど|丁度|過ぎ|すぎ)?"
)
_OCLOCK = "時(?![間代期点限的給速制差]|かん)"
# Alone, 一時 mostly means "for a while", and にじ or くじ is another word.
_HOUR = (
    f"{_NUMERAL}(?:(?<=[前後朝昼夜の])|(?!一時(?!半|[0-9一二三四五六七八九十]|{_PARTICLE})))"
    f"({_SMALL})(?:{_OCLOCK}|じ(?=はん|{_PARTICLE}))"
)
_KANA_HOUR = (
    "(?:(?<![^\\Wのはらさるごんたやびう日曜前後朝昼夜方晩])|(?=はち|ろく|しち|なな|じゅう))"
    f"({_KANA})(?:じ(?=はん|{SPOKEN}[ふぷ]ん|(?!を){_PARTICLE})|{_OCLOCK})"
)
_NOT_A_DAY = "間|[市町目分中月酔坊本曜]|以[上内]|[くぐ]らい|ほど|ぶり|おき|ごと|連続|かか|あたり|前|後(?!半)"


def _whole(numeral: str) -> int:
    return _NATIVE_DAYS.get(numeral) or int(japanese_amount(numeral))


def _clock(
    written: str | None,
    spoken: str,
    half: str | None,
    minute: str | None,
    second: str | None,
    before: str | None,
    meridiem: str | None,
) -> Moment | None:
    minutes = 30 if half else _whole(minute or "0")
    moment = clock(_whole(written or spoken), minutes, _whole(second or "0"), is_before=bool(before))
    moment = moment and moment | half_day(meridiem)
    return weak(moment) if spoken == "く" and not minutes else moment


def _sign(away: str) -> int:
    return -1 if away in ("前", "まえ") else 1


def _days_away(count: str, unit: str | None, away: str) -> Moment:
    distance = _whole(count) * _sign(away)
    if unit is None:
        return Moment(days=distance)
    if unit[0] in "週し":
        return Moment(weeks=distance, keeps_day=True)
    return Moment(months=distance * (12 if unit == "年" else 1), keeps_day=True)


def _seconds_away(duration: str, away: str = "後") -> Moment | None:
    seconds = duration_seconds(duration)
    return None if seconds is None else Moment(seconds=seconds * _sign(away))


def _month(number: str, end: str | None) -> Moment | None:
    if not 1 <= (month := _whole(number)) <= 12:
        return None
    return Moment(month=month, day=-1) if end else Moment(month=month)


def _day(number: str) -> Moment | None:
    """一日 is also "a day", and いつか "some time", so these need a month."""
    moment = Moment(day=day) if 1 <= (day := _whole(number)) <= 31 else None
    return moment if number == "ついたち" or (day > 1 and number not in _NATIVE_DAYS) else weak(moment)


def _weekday(which: str | None, nth: str | None, name: str) -> Moment:
    moment = Moment(weekdays=(_WEEKDAY_OF[name],))
    if nth or which in ("最終", "最後の"):
        moment["nth"] = _whole(nth) if nth else -1
    elif which and which != "この":
        moment["direction"] = -1 if "前" in which else 1
    return moment


_RULES = [
    Rule(f"(次の|今度の|つぎの|こんどの|この前の|この|最終|最後の|第([1-5一二三四五]))?{_WEEKDAY}", _weekday),
    Rule(r"\(([月火水木金土日])(?:曜日?)?\)", lambda name: weak(_weekday(None, None, name))),
    Rule(
        f"{_FROM_NOW}{NOT_AFTER_A_NUMERAL}({_COUNT}|{_NATIVE_DAY}|いっ|{_KANA})"
        f"(?:日間?|にち|(?<=か)|(週間?|しゅうかん|[かゕゖけ箇]月|[かゕゖ]げつ|年)){_AWAY}",
        _days_away,
    ),
    Rule(f"(?:{_HOUR}|{_KANA_HOUR}){_MINUTES}", _clock),
    Rule(
        f"(?:(?:あと|今から|いまから)({JAPANESE_DURATION})(?:後|(?=で|したら|[た経]った|\\Z)))",
        _seconds_away,
    ),
    Rule(f"{_FROM_NOW}({JAPANESE_DURATION}){_AWAY}", _seconds_away),
    Rule("(今|来|先)月末(?:日)?", lambda which: Moment(months="先今来".index(which) - 1, day=-1)),
    words_rule(_WORDS, _NOT_A_WORD_END, _NOT_A_WORD_START),
    words_rule(
        _SHORT_WORDS,
        "(?:(?<![ぁ-んー])|(?<=[はの])|(?<=じゃあ)|(?<=えっと))",
        f"(?=[^ぁ-んー]|(?!と){_PARTICLE}|ご[ごぜ]|{_KANA}じ)",
    ),
    words_rule(
        _PERIODS,
        "(?!(?<=[a-z])[ap]m)",
        f"(?=[0-9〇零一二三四五六七八九十午]|ごぜん|{_KANA}[じ時]|{_PARTICLE})",
    ),
    Rule(
        f"(令和|平成|昭和)(元|{_SMALL})年",
        lambda era, year: Moment(year=_ERA_STARTS[era] + (0 if year == "元" else _whole(year) - 1)),
    ),
    Rule(f"{_NUMERAL}({_YEAR})年(?![間代前後]|以上)", lambda year: Moment(year=_whole(year))),
    Rule(
        f"{NOT_AFTER_A_NUMERAL}({_SMALL}(?=月(?![曜雨蠅]))|(?:{_KANA}|し)(?=がつ))(?:月|がつ)(末日?)?", _month
    ),
    Rule(f"{_NUMERAL}({_SMALL})日(?!{_NOT_A_DAY})", _day),
    Rule(f"((?=[^ぁ-ん]|.?.?じゅう){_KANA}(?=にち)|{_NATIVE_DAY})(?:にち)?(?!かん)", _day),
    *DIGIT_RULES,
]
# Trying the rules only where one of them can start is several times faster.
_START = (
    "(?=[0-9〇零一二三四五六七八九十百千今本明翌昨来次再先週土月火水木金日末去元大正朝早未昼夕夜晩深真午最第令平昭(ap"
    "あおきけげこごさじせつどひふみむゆよろ]|い[ちっつま]|かよ|く[じが時に日]|し[あがちゅょん]|すい|とお"
    "|な[なの]|に[かがじちにひふませしびて時日月週年分秒]|は[ちっつ]|もく|らい|れい)"
)

GRAMMAR = Grammar(_RULES, start=_START, joiner="[の、, ]?", largest_first=True)
