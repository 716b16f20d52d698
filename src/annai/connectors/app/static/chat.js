// The list of messages. Everything goes in as text, never as markup.

const list = document.getElementById("messages");
new ResizeObserver(() => { list.scrollTop = list.scrollHeight; }).observe(list);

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
  show("buttons", ...buttons.map(({ title, payload = title }) => {
    const number = /^(\d+)番目$/.exec(payload)?.[1]; // as on its pin
    return element("button", { onclick: () => say({ text: payload }, title) }, number ? `${number}. ${title}` : title);
  }));
}

export function showAnswer(frame, say) {
  if (!frame.isShown && !frame.triggered && !frame.text.startsWith("/")) show("user", frame.text);
  if (!frame.triggered) list.querySelectorAll(".buttons").forEach(stale => stale.remove());
  for (const message of frame.messages) {
    if (message.text) show("agent", message.text.trim());
    if (message.image) show("agent", element("img", { src: message.image, alt: "画像" }));
    for (const card of message.elements ?? []) show("agent", [card.title, card.subtitle].join("\n"));
    if (message.buttons) offer(message.buttons, say);
  }
}

export function showUnderstanding({ text, intent, confidence, entities, commands }) {
  const characters = [...text]; // offsets count code points
  const marked = [];
  let position = 0;
  for (const { start, end, entity, value } of entities.toSorted((a, b) => a.start - b.start)) {
    if (start < position) continue;
    const surface = characters.slice(start, end).join("");
    const gloss = element("small", {}, surface === String(value) ? entity : `${entity}: ${value}`);
    marked.push(characters.slice(position, start).join(""), element("mark", {}, surface, gloss));
    position = end;
  }
  const panel = document.getElementById("understanding");
  panel.hidden = false;
  panel.lastChild.replaceChildren(
    element("p", {}, ...marked, characters.slice(position).join("")),
    element("p", {}, "意図 ", element("code", {}, intent), element("meter", { value: confidence }), `${Math.round(confidence * 100)}%`),
    element("p", { hidden: !commands.length }, "命令 ", element("code", {}, commands.map(each => each.type).join(", "))),
  );
}
