"""Random conversations with examples/travel, on annai and on Rasa itself. Needs Python 3.10 for Rasa.

Messages are payloads, so that only the dialogue is compared. The project also calls annai's own actions,
which shows them working under Rasa.
"""

import random
import shutil
import sys
import tempfile
from pathlib import Path

import servers
from common import report

PROJECT = Path(__file__).parents[1] / "examples" / "travel"
CONVERSATIONS, TURNS = 150, 10
MESSAGES = [
    *["/buy_ticket", "/buy_return_ticket", '/inform{"city":"博多"}', '/inform{"city":"小倉"}'] * 3,
    *("/greet", "/inform", "/affirm", "/deny", "/stop", "/ask_price", "/ask_lounge", "/join", "/chain"),
    *('/ask_lounge{"grade":"gold"}', '/greet{"grade":"basic"}', '/buy_ticket{"stop_over":["佐賀","鳥栖"]}'),
    *("/restart", "/session_start", "/back", "/nlu_fallback", "/out_of_scope"),
]
DRIVE = ["目的地を設定して", "横浜", "地図を拡大して", "横浜駅に行きたいと解析して"]


def outcome(server, sender, text):
    said = server.call("/webhooks/rest/webhook", {"sender": sender, "message": text})
    tracker = server.call(f"/conversations/{sender}/tracker?include_events=NONE")
    return said, tracker["slots"], tracker["active_loop"].get("name")


def main(folder):
    project = shutil.copytree(PROJECT, folder / "travel")
    with (
        servers.action_server(project, sys.executable) as actions,
        servers.rasa(project, folder, actions.port) as rasa,
        servers.annai("--project", project, "--store", folder / "store.sqlite") as annai,
    ):
        same = turns = 0
        for number in range(CONVERSATIONS):
            texts = random.Random(number).choices(MESSAGES, k=TURNS)
            for index, text in enumerate(texts):
                ours, theirs = (outcome(server, str(number), text) for server in (annai, rasa))
                turns += 1
                if ours != theirs:
                    print(*texts[: index + 1], f"\n  annai {ours}\n  Rasa  {theirs}", file=sys.stderr)
                    break
            else:
                same += 1
        report(
            "Conversations with the same messages, slots and form throughout", f"{same} of {CONVERSATIONS}"
        )
        report("Turns compared, up to each first difference", f"{turns:,}")
        for text in DRIVE:
            print(text, "→", outcome(rasa, "driver", text)[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
