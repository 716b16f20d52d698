import { element, show, showAnswer } from "./chat.js";
import { Connection } from "./connection.js";

const input = document.getElementById("text");
const connection = new Connection(receive, status => { document.getElementById("status").textContent = status; });

function say(message, shown = message.text) {
  show("user", shown);
  connection.say(message);
}

function receive(frame) {
  if (frame.type === "error") show("error", "送信できませんでした。もう一度お試しください。");
  if (!frame.messages) return;
  showAnswer(frame, say);
  for (const { url } of frame.commands) {
    if (url?.startsWith("https://")) show("agent", element("a", { href: url, target: "_blank" }, "地図を開く"));
  }
}

document.getElementById("composer").onsubmit = event => {
  event.preventDefault();
  if (input.value.trim()) say({ text: input.value });
  input.value = "";
};
