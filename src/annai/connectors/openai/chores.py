"""A frontend's own requests, as for a chat's title or tags. They quote the user, and must run nothing."""

import json
import re

_TITLE_LENGTH = 24
_TITLE = (
    r"(?:generat|creat|writ|provid|giv|suggest|produc|return|mak)\w*\b[^.\n]{0,80}\btitles?\b"
    r"|\btitle (?:generator|maker)|(?:タイトル|題名)を[^。\n]{0,20}(?:生成|作成|付け|つけ|考え)|标题|主题"
)
_SUMMARY = r"\b(?:name|summari[sz]e) (?:the|this|our) |\ba name\b|\btitle for\b|要約|总结"
_ASKS_FOR_TITLE = re.compile(_TITLE, re.IGNORECASE)
_ASKS_FOR_EITHER = re.compile(f"{_TITLE}|{_SUMMARY}", re.IGNORECASE)
_THE_CHAT = re.compile(
    r"conversation|\bchat\b|discussion|(?:first|user'?s?) message|会話|チャット|対話|对话|会话|这句话",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(
    r"^\s*### Task\b|<chat_history>|^[^\w\n]*(?:assistant|ai)[:：]", re.IGNORECASE | re.MULTILINE
)
_QUOTED_USER = re.compile(
    r"^[^\w\n]*(?:user|human|ユーザー)[:：]\s*\"?(.+?)\"?$", re.IGNORECASE | re.MULTILINE
)
_WANTED_LIST = re.compile(r'"(tags|follow_ups|queries)"\s*:')
_READ_AT_MOST = 20_000


def is_chore(said: list[str], instructions: list[str]) -> bool:
    """A system prompt counts only if it opens by asking for a title, and comes with a lone message."""
    last = said[-1][:_READ_AT_MOST]
    if _TEMPLATE.search(last) or (_ASKS_FOR_EITHER.search(last) and _THE_CHAT.search(last)):
        return True
    openings = [each[:300] for each in instructions] if len(said) == 1 else []
    return any(_ASKS_FOR_TITLE.search(each) and _THE_CHAT.search(each) for each in openings)


def reply(said: list[str], instructions: list[str], *, wants_json: bool) -> str:
    """The user's first words, as the title."""
    prompt = "\n".join([*instructions, said[-1]])[:_READ_AT_MOST]
    if wanted := _WANTED_LIST.search(prompt):
        return json.dumps({wanted[1]: []})
    quoted = _QUOTED_USER.search(said[0][:_READ_AT_MOST])
    first = quoted[1] if quoted else "案内" if is_chore(said[:1], []) else said[0]
    title = " ".join(first.split())[:_TITLE_LENGTH]
    return json.dumps({"title": title}, ensure_ascii=False) if wants_json or '"title"' in prompt else title
