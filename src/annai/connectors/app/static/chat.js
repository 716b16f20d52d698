// The list of messages. Everything goes in as text, never as markup.

const list = document.getElementById("messages");

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function show(kind, ...content) {
  list.append(element("li", { className: kind }, ...content));
  while (list.children.length > 300) list.firstChild.remove();
  list.scrollTop = list.scrollHeight;
}

export function offer(buttons, say) {
  show("buttons", ...buttons.map(({ title, payload }) =>
    element("button", { onclick: () => say({ text: payload ?? title }, title) }, title)));
}

export function showAnswer(frame, say) {
  if (!frame.isShown && !frame.triggered && !frame.text.startsWith("/")) show("user", frame.text);
  list.querySelectorAll(".buttons").forEach(stale => stale.remove());
  for (const message of frame.messages) {
    if (message.text) show("agent", message.text.trim());
    if (message.image) show("agent", element("img", { src: message.image, alt: "画像" }));
    for (const card of message.elements ?? []) show("agent", [card.title, card.subtitle].join("\n"));
    if (message.buttons) offer(message.buttons, say);
  }
}
