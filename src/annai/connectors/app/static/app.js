import { element, offer, show, showAnswer, showUnderstanding } from "./chat.js";
import { Connection } from "./connection.js";
import { Dashboard } from "./map.js";
import { setUpPicker, showPicker } from "./picker.js";
import { setUpSpeech, speak } from "./speech.js";

const SUGGESTIONS = ["近くのコンビニ", "東京タワーに行きたい", "何か話して", "使い方を教えて"];
const input = document.getElementById("text");
const connection = new Connection(receive, status => { document.getElementById("status").textContent = status; });
const warn = text => show("error", text);
let dashboard;

// With this device's offset, which arrival times are told in.
function now() {
  const minutes = -new Date().getTimezoneOffset();
  const offset = (minutes < 0 ? "-" : "+") + new Date(Math.abs(minutes) * 60000).toISOString().slice(11, 16);
  return new Date(Date.now() + minutes * 60000).toISOString().replace("Z", offset);
}

function say(message, shown = message.text) {
  show("user", shown);
  connection.say({ ...message, position: dashboard?.place, time: now() });
}

function receive(frame) {
  if (frame.type === "error") warn("送信できませんでした。もう一度お試しください。");
  if (frame.state && "scale_m" in frame.state) {
    const onMove = position => connection.send({ type: "position", position, time: now() });
    if (!dashboard && !frame.turn) {
      show("agent", "行き先や、探したい場所を話しかけてください。現在地は「現在地」ボタンか、地図を押して決められます。");
      offer(SUGGESTIONS.map(title => ({ title })), say);
    }
    dashboard ??= new Dashboard({ say, onMove, warn });
    dashboard.show(frame.state, frame.commands);
  }
  if (frame.state) showPicker(frame);
  if (!frame.messages) return;
  showAnswer(frame, say);
  if (!frame.triggered) showUnderstanding(frame);
  if (frame.state) speak(frame.replies, frame.state);
  if (frame.commands.some(command => command.route || command.places)) return;
  for (const { url, link } of frame.commands) {
    if (/^https?:\/\//.test(link)) show("agent", element("a", { href: link, target: "_blank" }, "記事を開く"));
    if (url?.startsWith("https://")) show("agent", element("a", { href: url, target: "_blank" }, "Google マップで開く"));
  }
}

setUpSpeech(say, warn);
setUpPicker(say);
document.getElementById("composer").onsubmit = event => {
  event.preventDefault();
  if (input.value.trim()) say({ text: input.value });
  input.value = "";
};
