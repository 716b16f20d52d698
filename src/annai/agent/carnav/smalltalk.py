"""Replies to small talk and to requests that the agent cannot carry out."""

import re
from dataclasses import replace
from functools import partial

from annai.agent.carnav import gazetteer
from annai.agent.carnav.locating import place_of
from annai.agent.carnav.state import CarReply, CarRequest, task
from annai.agent.plugin import Reply

_UNSUPPORTED = {
    "unsupported_phone": "すみません、電話には対応していません。",
    "unsupported_message": "すみません、メールやメッセージには対応していません。",
    "unsupported_weather": "すみません、天気の情報には対応していません。",
    "unsupported_music": "すみません、音楽やラジオの操作には対応していません。",
    "unsupported_vehicle": "すみません、車の装備の操作には対応していません。",
    "unsupported_other": "すみません、それには対応していません。道案内や周辺の検索ならお任せください。",
}
# For each intent, the reply of the first pattern that the folded text holds.
_SOCIAL = {
    "greet": {
        "おはよ|お早う": "おはようございます。今日はどちらへ行きますか？",
        "こんばん|今晩": "こんばんは。夜道の運転、お気をつけて。",
        "はじめまして|初めまして|よろしく": "よろしくお願いします。行きたい場所を教えてください。",
        "ただいま": "おかえりなさい。",
        "": "こんにちは。今日はどちらへ行きますか？",
    },
    "goodbye": {"おやすみ|お休み": "おやすみなさい。", "": "お疲れさまでした。お気をつけて。"},
    "thanks": {"": "どういたしまして。"},
    "praise": {"": "ありがとうございます。お役に立ててうれしいです。"},
    "complain": {"": "申し訳ありません。言い方を変えて、もう一度お試しください。"},
    "ask_agent": {
        "元気|げんき|調子": "おかげさまで元気です。今日も安全運転で行きましょう。",
        "好き|趣味": "道案内がいちばん好きです。",
        "": "私はカーナビの「案内」です。道案内や地図の操作をお手伝いします。",
    },
    "chitchat": {
        "ごめん|すまん|申し訳": "お気になさらないでください。",
        r"(?:[まで]すか|知ってる|どう思う|何|なに|なんで|\?)\W*$": "うーん、それは私には分かりません。",
        "亡くな|死ん|他界|葬式": "それは、おつらいですね。",
        "嫌い|きらい|苦手": "そうなんですね。",
        "入院|手術|事故": "それは心配ですね。",
        "大変|つら|辛か|嫌|最悪|困|怒|悲し|痛|残念|失敗|なくし|こぼし|さいあく": "それは大変ですね。",
        "暇|ひまだ|退屈": "どこかへ寄り道しますか？行きたい場所を教えてください。",
        "暑|寒|あつい|さむい": "体調に気をつけて運転してくださいね。",
        "楽し|嬉し|うれし|きれい|綺麗|最高|好き|美味|おいし|うまい": "いいですね。",
        "かわい|可愛|いい天気|良かった|よかった|日和|いい(?:よね|なあ|ところ)": "本当に、いいですね。",
        "": "そうなんですね。",
    },
}


def _chat(request: CarRequest, replies: dict[str, str]) -> CarReply:
    key = request.understanding.utterance.key
    return _say(request, next(text for pattern, text in replies.items() if re.search(pattern, key)))


def _say(request: CarRequest, text: str) -> CarReply:
    """A place that comes up in passing is what a following 「そこに行く」 means."""
    place = request.get("place")
    sites = gazetteer.find(str(place), request.position) if place else []
    return Reply(text, replace(request.state, mentioned=place_of(sites[0])) if len(sites) == 1 else None)


for _intent, _text in _UNSUPPORTED.items():
    task(_intent, background=True)(partial(_say, text=_text))
for _intent, _replies in _SOCIAL.items():
    task(_intent, background=True)(partial(_chat, replies=_replies))
