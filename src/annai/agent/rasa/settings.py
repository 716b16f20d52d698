"""What config.yml, endpoints.yml and credentials.yml say, and which of it has no effect here."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from annai.agent.conversation import Json
from annai.agent.rasa import names
from annai.agent.rasa.documents import Document, Section, yaml_file

_REPLACED_SUFFIXES = ("Tokenizer", "Featurizer", "Classifier", "NLP")
_REPLACED = ("CRFEntityExtractor", "RegexEntityExtractor", "MitieEntityExtractor", "EntitySynonymMapper")
_MEMORIES = ("MemoizationPolicy", "AugmentedMemoizationPolicy")
_DEFAULT_POLICIES = ("MemoizationPolicy", "RulePolicy", "UnexpecTEDIntentPolicy", "TEDPolicy")
_ENDPOINT_ADVICE = {
    "tracker_store": "conversations are kept where --store says",
    "lock_store": "the conversation store does the locking",
    "nlg": "responses come from the domain",
}


class _Component(Section):
    model_config = ConfigDict(extra="ignore")

    name: str
    threshold: float = 0.3
    ambiguity_threshold: float = 0.1
    max_history: int | None = None
    core_fallback_action_name: str = names.DEFAULT_FALLBACK
    core_fallback_threshold: float = 0.3
    enable_fallback_prediction: bool = True


class _Config(Section):
    version: str = ""
    recipe: str = ""
    language: str = ""
    assistant_id: str | None = None
    pipeline: list[_Component] = [_Component(name="FallbackClassifier")]
    policies: list[_Component] = [_Component(name=name) for name in _DEFAULT_POLICIES]


class ActionEndpoint(Section):
    url: str | None = None
    actions_module: str | None = None
    token: str | None = None
    token_name: str = "token"
    params: dict[str, str] = {}
    headers: dict[str, str] = {}
    basic_auth: dict[str, str] | None = None
    cafile: str | None = None
    enable_selective_domain: bool = False


class SocketSettings(Section):
    """Of the Socket.IO channel."""

    user_message_evt: str = "user_uttered"
    bot_message_evt: str = "bot_uttered"
    namespace: str = "/"
    session_persistence: bool = False
    socketio_path: str = "/socket.io"
    metadata_key: str = "metadata"
    jwt_key: str | None = None
    jwt_method: str | None = None


@dataclass
class Settings:
    assistant_id: str | None = None
    threshold: float | None = None
    """The lowest confidence of an intent. None if the pipeline has no FallbackClassifier."""
    ambiguity: float = 0.0
    fallback_action: str | None = names.DEFAULT_FALLBACK
    fallback_confidence: float = 0.3
    max_history: int | None = None
    """A story matches if this many of its last steps do."""
    socket: SocketSettings = field(default_factory=SocketSettings)

    @classmethod
    def read(cls, folder: Path, notes: list[str]) -> "Settings":
        settings = cls()
        document = Document.read(yaml_file(folder, "config"), notes)
        config = document.parse(_Config, document.data)
        settings.assistant_id = config.assistant_id
        settings._read_pipeline(document, config.pipeline)
        settings._read_policies(document, config.policies)
        settings._read_credentials(Document.read(yaml_file(folder, "credentials"), notes))
        return settings

    def _read_pipeline(self, document: Document, pipeline: list[_Component]) -> None:
        replaced: dict[str, Any] = {}
        for index, component in enumerate(pipeline):
            name = component.name
            if name == "FallbackClassifier":
                self.threshold, self.ambiguity = component.threshold, component.ambiguity_threshold
            elif name in (*_REPLACED, "ResponseSelector") or (
                name.endswith(_REPLACED_SUFFIXES) and "." not in name
            ):
                replaced[name] = None
            else:
                document.note(
                    f"{name} is not run, so nothing that it adds to a message is there", "pipeline", index
                )
        if replaced:
            document.note(f"annai's own model takes the place of {', '.join(replaced)}", "pipeline")

    def _read_policies(self, document: Document, policies: list[_Component]) -> None:
        for index, policy in enumerate(policies):
            if policy.name in _MEMORIES:
                self.max_history = policy.max_history
            elif policy.name == "RulePolicy":
                self.fallback_action = (
                    policy.core_fallback_action_name if policy.enable_fallback_prediction else None
                )
                self.fallback_confidence = policy.core_fallback_threshold
            else:
                problem = (
                    f"{policy.name} is not run: a message that fits no form, rule or story gets the fallback"
                )
                document.note(problem, "policies", index)

    def _read_credentials(self, document: Document) -> None:
        for channel in document.data.keys() - {"rest", "socketio"}:
            document.note(f"the channel {channel} is not served", channel)
        self.socket = document.parse(SocketSettings, document.expanded("socketio"), "socketio")
        if self.socket.jwt_key:
            document.note(
                "JSON Web Tokens are not checked, so Socket.IO is switched off", "socketio", "jwt_key"
            )


def read_endpoints(folder: Path, notes: list[str]) -> Document:
    document = Document.read(yaml_file(folder, "endpoints"), notes)
    for key in document.data:
        if key != "action_endpoint":
            document.note(f"{key} is not used: {_ENDPOINT_ADVICE.get(key, 'annai has no counterpart')}", key)
    return document


def action_endpoint(document: Document) -> ActionEndpoint:
    fields: Json = document.expanded("action_endpoint")
    return document.parse(ActionEndpoint, fields, "action_endpoint")
