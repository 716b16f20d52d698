// The screen on which the user picks what interests them.

import { element } from "./chat.js";

const dialog = document.getElementById("picker");
const button = document.getElementById("interests");

export function setUpPicker(say) {
  button.onclick = () => say({ text: "/show_interests" }, "興味を選ぶ");
  dialog.onclose = () => {
    const picked = [...dialog.querySelectorAll("input:checked")];
    if (dialog.returnValue === "forget") say({ text: "/forget_interests" }, "記録を消す");
    if (dialog.returnValue !== "pick" || !picked.length) return;
    const text = `/like_topic${JSON.stringify({ topic: picked.map(box => box.value) })}`;
    say({ text }, picked.map(box => box.title).join("、"));
  };
}

// It opens only at the button's request: a driver who asks aloud gets a spoken answer.
export function showPicker(frame) {
  button.hidden = !("talk" in frame.state);
  const shown = frame.commands?.find(command => command.type === "show_interests");
  if (!shown || frame.text !== "/show_interests") return;
  document.getElementById("known").textContent = shown.interests.length ? `いまの興味：${shown.interests.join("、")}` : "";
  document.getElementById("offers").replaceChildren(...shown.topics.map(({ key, title, category }) =>
    element("label", {}, element("input", { type: "checkbox", value: key, title }), element("small", {}, category), title)));
  dialog.returnValue = "";
  dialog.showModal();
}
