"""A shopping list for the car agent: annai chat --project examples/shopping_list"""

from dataclasses import dataclass

from annai.agent import Plugin, Reply, Request, Slot


@dataclass(frozen=True)
class Basket:
    items: tuple[str, ...] = ()


plugin = Plugin("shopping_list", Basket())


@plugin.task("add_item", slots=[Slot("item", "何を追加しますか？", any_name=True)])
def add_item(request: Request[Basket]) -> Reply[Basket]:
    items = tuple(map(str, request.all("item")))
    basket = request.before or request.state  # 「違う、豆乳」 replaces what was just added
    return Reply(f"{'と'.join(items)}を追加しました👍", Basket(basket.items + items))


@plugin.task("read_list")
def read_list(request: Request[Basket]) -> Reply[Basket]:
    return Reply("、".join(request.state.items) or "リストは空です。")
