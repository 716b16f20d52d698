// The WebSocket, which comes back to its conversation and sends again what got no answer.

const fromAddress = new URLSearchParams(location.hash.slice(1)).get("token");
if (fromAddress) {
  sessionStorage.token = fromAddress;
  history.replaceState(null, "", location.pathname);
}

export function address(path, parameters = {}) {
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries({ ...parameters, token: sessionStorage.token })) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  return url;
}

export class Connection {
  #socket;
  #unanswered = new Map();
  #turn = 0;
  #failures = 0;

  constructor(onFrame, onStatus) {
    this.onFrame = onFrame;
    this.onStatus = onStatus;
    this.#open();
  }

  say(message) {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.#unanswered.set(id, { ...message, id });
    this.send({ ...message, id });
  }

  send(frame) {
    if (this.isReady) this.#socket.send(JSON.stringify(frame));
  }

  #open() {
    const url = address("ws", { conversation: sessionStorage.conversation, after: this.#turn });
    url.protocol = url.protocol.replace("http", "ws");
    this.#socket = new WebSocket(url);
    this.#socket.onmessage = event => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = async () => {
      this.isReady = false;
      const refused = await fetch(address("ws")).then(response => response.status === 401, () => false);
      this.onStatus(refused ? "アドレスの末尾に #token=… を付けて開いてください" : "再接続しています…");
      if (!refused) setTimeout(() => this.#open(), Math.min(500 * 2 ** this.#failures++, 10000));
    };
  }

  #receive(frame) {
    if (frame.type === "ready") {
      if (frame.conversation !== sessionStorage.conversation) this.#turn = 0;
      sessionStorage.conversation = frame.conversation;
      this.isReady = true;
      this.#failures = 0;
      this.onStatus("");
      this.#unanswered.forEach(message => this.send(message));
    } else {
      // What the user typed is on the page already.
      frame.isShown = frame.type === "reply" || this.#unanswered.size > 0;
      this.#unanswered.delete(frame.id);
      if (frame.turn <= this.#turn) return;
      this.#turn = frame.turn ?? this.#turn;
    }
    this.onFrame(frame);
  }
}
