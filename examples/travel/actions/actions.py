from rasa_sdk import Action, FormValidationAction
from rasa_sdk.events import ConversationPaused, FollowupAction, SlotSet

import annai.connectors.rasa_actions  # noqa: F401 - adds action_annai_turn and action_annai_parse


class ValidateTicketForm(FormValidationAction):
    def name(self):
        return "validate_ticket_form"

    async def required_slots(self, domain_slots, dispatcher, tracker, domain):
        return [slot for slot in domain_slots if slot != "return_day" or tracker.get_slot("is_return")]

    def validate_origin(self, value, dispatcher, tracker, domain):
        if value == tracker.get_slot("destination"):
            dispatcher.utter_message(text="行き先と同じです。")
            return {"origin": None}
        return {"origin": value}


class AskReturnDay(Action):
    def name(self):
        return "action_ask_return_day"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text=f"{tracker.get_slot('destination')}からいつ帰りますか？")
        return []


class CountMessages(Action):
    def name(self):
        return "action_count_messages"

    def run(self, dispatcher, tracker, domain):
        return [SlotSet("messages", sum(event["event"] == "user" for event in tracker.events))]


class HandOver(Action):
    def name(self):
        return "action_hand_over"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="係員に代わります。")
        return [ConversationPaused()]


class Chain(Action):
    def name(self):
        return "action_chain"

    def run(self, dispatcher, tracker, domain):
        return [FollowupAction("utter_price")]
