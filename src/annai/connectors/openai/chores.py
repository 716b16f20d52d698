"""A frontend's own requests, as for a chat's title or tags. They quote the user, and must run nothing."""

import json
import re

_TITLE_LENGTH = 24
_ASKS_FOR_TITLE = re.compile(
    r"(?:generat|creat|writ|provid|giv|suggest|produc|return|summari[sz]|mak)\w*\b[^.\n]{0,80}\btitles?\b"
    r"|\btitle (?:generator|maker|for (?:the|this))"
    r"|\b(?:name|summari[sz]e) (?:the|this|our) (?:following |above )?(?:conversation|chat|discussion)"
    r"|give (?:the|this) (?:conversation|chat) a name"
    r"|(?:会話|チャット|対話|やり取り)[^。\n]{0,40}(?:タイトル|題名|要約)"
    r"|(?:タイトル|題名)を[^。\n]{0,20}(?:生成|作成|付け|つけ)"
    r"|(?:对话|会话|这句话)[^。\n]{0,30}(?:标题|主题|总结)|总结[^。\n]{0,20}对话",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(
    r"^\s*### Task\b|<chat_history>|^[^\w\n]*(?:assistant|ai)[:：]", re.IGNORECASE | re.MULTILINE
)
_QUOTED_USER = re.compile(
    r"^[^\w\n]*(?:user|human|ユーザー)[:：]\s*\"?(.+?)\"?$", re.IGNORECASE | re.MULTILINE
)
_WANTED_LIST = re.compile(r'"(tags|follow_ups|queries)"\s*:')
_SHORTEST_REQUEST = 16
_READ_AT_MOST = 20_000


def is_chore(said: list[str], instructions: list[str]) -> bool:
    """A standing system prompt may speak of titles too, so one counts only for a lone message."""
    last = said[-1][:_READ_AT_MOST]
    if _TEMPLATE.search(last) or (len(last) >= _SHORTEST_REQUEST and _ASKS_FOR_TITLE.search(last)):
        return True
    return len(said) == 1 and any(_ASKS_FOR_TITLE.search(each[:300]) for each in instructions)


def reply(said: list[str], instructions: list[str], *, wants_json: bool) -> str:
    """The user's first words, as the title."""
    prompt = "\n".join([*instructions, said[-1]])[:_READ_AT_MOST]
    if wanted := _WANTED_LIST.search(prompt):
        return json.dumps({wanted[1]: []})
    quoted = _QUOTED_USER.search(said[0][:_READ_AT_MOST])
    first = quoted[1] if quoted else "案内" if is_chore(said[:1], []) else said[0]
    title = " ".join(first.split())[:_TITLE_LENGTH]
    return json.dumps({"title": title}, ensure_ascii=False) if wants_json or '"title"' in prompt else title
