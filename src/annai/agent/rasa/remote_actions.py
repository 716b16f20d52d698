"""A project's actions, run on its action server."""

from urllib.parse import urlencode

import orjson
import urllib3

from annai.agent.conversation import Json
from annai.agent.guard import guarded
from annai.agent.rasa import RASA_VERSION
from annai.agent.rasa.custom import TIMEOUT_S, ActionCall, Rejection
from annai.agent.rasa.settings import ActionEndpoint

_CONNECT_TIMEOUT_S = 5.0
_CONNECTIONS_KEPT = 64


class RemoteActions:
    def __init__(self, url: str, endpoint: ActionEndpoint) -> None:
        query = endpoint.params | ({endpoint.token_name: endpoint.token} if endpoint.token else {})
        self._url = url + ("&" if "?" in url else "?") + urlencode(query) if query else url
        self._is_selective = endpoint.enable_selective_domain
        login = endpoint.basic_auth and "{username}:{password}".format_map(endpoint.basic_auth)
        self._pool = urllib3.PoolManager(
            headers={"Content-Type": "application/json"}
            | urllib3.make_headers(basic_auth=login or None)
            | endpoint.headers,
            ca_certs=endpoint.cafile,
            maxsize=_CONNECTIONS_KEPT,
            timeout=urllib3.Timeout(connect=_CONNECT_TIMEOUT_S, read=TIMEOUT_S),
            retries=False,  # an action may have had its effect
        )

    async def run(self, call: ActionCall) -> Json:
        return await guarded(lambda: self._post(call), None, call.blocking)

    def _post(self, call: ActionCall) -> Json:
        domain = call.tracker.domain
        request: Json = {
            "next_action": call.name,
            "sender_id": call.sender,
            "tracker": call.tracker.as_json(call.sender, call.session_events()),
            "version": RASA_VERSION,
        }
        wants_domain = call.name.startswith("validate_") or (domain.actions.get(call.name) or {}).get(
            "send_domain"
        )
        if wants_domain or not self._is_selective:
            request["domain"] = orjson.Fragment(domain.as_bytes)
        try:
            response = self._pool.request("POST", self._url, body=orjson.dumps(request))
        except urllib3.exceptions.HTTPError as error:
            # Its message can hold the URL, and so the token.
            raise ConnectionError(
                f"the action server did not answer ({type(error).__name__}); start it"
            ) from None
        if response.status == 400 and b'"action_name"' in response.data:
            raise Rejection
        if response.status != 200:
            raise ConnectionError(f"the action server answered {response.status}; see its log")
        result: Json = orjson.loads(response.data)
        return result
