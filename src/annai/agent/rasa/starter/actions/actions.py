"""The bot's own code, written with rasa-sdk."""

import unicodedata
from typing import Any

from rasa_sdk import Action, FormValidationAction, Tracker
from rasa_sdk.events import AllSlotsReset
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

DAYS = ("今日", "明日", "明後日")


class ValidateRedeliveryForm(FormValidationAction):
    def name(self) -> str:
        return "validate_redelivery_form"

    def validate_parcel(
        self, value: Any, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> dict[str, Any]:
        digits = unicodedata.normalize("NFKC", str(value))
        if len(digits) == 6 and digits.isdecimal():
            return {"parcel": digits}
        dispatcher.utter_message(text="番号は6桁です。")
        return {"parcel": None}

    def validate_day(
        self, value: Any, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> dict[str, Any]:
        if value in DAYS:
            return {"day": value}
        dispatcher.utter_message(text="ご指定は明後日までです。")
        return {"day": None}


class ArrangeRedelivery(Action):
    def name(self) -> str:
        return "action_arrange_redelivery"

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> list[dict[str, Any]]:
        # Call your delivery system here.
        dispatcher.utter_message(response="utter_arranged")
        return [AllSlotsReset()]
