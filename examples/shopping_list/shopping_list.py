"""A shopping list for the car agent: annai chat --project examples/shopping_list"""

from dataclasses import dataclass

from annai.agent import Plugin, Reply, Request, Slot


@dataclass(frozen=True)
class Basket:
    items: tuple[str, ...] = ()


plugin = Plugin("shopping_list", Basket())
ADD = [
    "[牛乳](item)を買い物リストに入れて",
    "買い物リストに[卵](item)を追加",
    "[電池](item)を買うってメモして",
    "買い物リストに追加して",
]
READ = ["買い物リストを読んで", "買い物リストに何がある", "何を買うんだっけ", "買い物メモを教えて"]


@plugin.task("add_item", examples=ADD, slots=[Slot("item", "何を追加しますか？")])
def add_item(request: Request[Basket]) -> Reply[Basket]:
    item = str(request["item"])
    return Reply(f"{item}を追加しました👍", Basket((*request.state.items, item)))


@plugin.task("read_list", examples=READ)
def read_list(request: Request[Basket]) -> Reply[Basket]:
    return Reply("、".join(request.state.items) or "リストは空です。")
