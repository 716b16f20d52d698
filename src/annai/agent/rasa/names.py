"""The names that Rasa reserves."""

from annai.nlu import FALLBACK

LISTEN = "action_listen"
RESTART = "action_restart"
SESSION_START = "action_session_start"
DEFAULT_FALLBACK = "action_default_fallback"
DEACTIVATE_LOOP = "action_deactivate_loop"
BACK = "action_back"
TWO_STAGE_FALLBACK = "action_two_stage_fallback"
ASK_AFFIRMATION = "action_default_ask_affirmation"
ASK_REPHRASE = "action_default_ask_rephrase"
EXTRACT_SLOTS = "action_extract_slots"
UNLIKELY_INTENT = "action_unlikely_intent"
BUILT_IN_ACTIONS = (
    LISTEN,
    RESTART,
    SESSION_START,
    DEFAULT_FALLBACK,
    DEACTIVATE_LOOP,
    BACK,
    TWO_STAGE_FALLBACK,
    ASK_AFFIRMATION,
    ASK_REPHRASE,
    EXTRACT_SLOTS,
    UNLIKELY_INTENT,
)
VALIDATE_MAPPINGS = "action_validate_slot_mappings"

OUT_OF_SCOPE = "out_of_scope"
ACTION_OF_INTENT = {"restart": RESTART, "session_start": SESSION_START, "back": BACK}
BUILT_IN_INTENTS = (*ACTION_OF_INTENT, OUT_OF_SCOPE, FALLBACK)

REQUESTED_SLOT = "requested_slot"
SESSION_METADATA_SLOT = "session_started_metadata"


def asking_actions(form: str, slot: str) -> tuple[str, ...]:
    """In order of precedence."""
    return f"action_ask_{form}_{slot}", f"utter_ask_{form}_{slot}", f"action_ask_{slot}", f"utter_ask_{slot}"
