// The microphone and spoken replies, through the browser's speech API.

const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;
const NOTICES = {
  listen: "音声入力はブラウザーの音声認識を使います。多くのブラウザーは、マイクの音声を提供元（Google、Apple、Microsoft など）のサーバーへ送ります。",
  speak: "このブラウザーの日本語の声はオンラインで合成されます。読み上げる文章は、ブラウザーの提供元のサーバーへ送られます。",
};
const FAILURES = {
  "not-allowed": "マイクを使えません。HTTPS で開き、マイクを許可してください。",
  network: "音声認識につながりません。通信を確かめてください。",
  "no-speech": "何も聞こえませんでした。",
};
const [listenButton, speakButton] = ["listen", "speak"].map(id => document.getElementById(id));
const isOn = button => button.getAttribute("aria-pressed") === "true";
let voice;

async function agreed(use) {
  if (!localStorage[`agreed.${use}`]) {
    const dialog = document.getElementById("consent");
    dialog.querySelector("p").textContent = NOTICES[use];
    dialog.returnValue = "";
    dialog.showModal();
    await new Promise(resolve => { dialog.onclose = resolve; });
    localStorage[`agreed.${use}`] = dialog.returnValue;
  }
  return Boolean(localStorage[`agreed.${use}`]);
}

export function setUpSpeech(say, warn) {
  let recognition;
  listenButton.hidden = !Recognition;
  listenButton.onclick = async () => {
    if (isOn(listenButton)) return recognition.stop();
    if (!(await agreed("listen"))) return;
    window.speechSynthesis?.cancel();
    recognition = Object.assign(new Recognition(), { lang: "ja-JP", maxAlternatives: 5 });
    recognition.onresult = ({ results }) => {
      const nbest = Array.from(results[0], guess => guess.transcript);
      say({ nbest }, nbest[0]);
    };
    recognition.onerror = ({ error }) => warn(FAILURES[error] ?? "音声入力に失敗しました。");
    recognition.onend = () => listenButton.setAttribute("aria-pressed", false);
    listenButton.setAttribute("aria-pressed", true);
    recognition.start();
  };

  speakButton.hidden = !window.speechSynthesis;
  window.speechSynthesis?.getVoices(); // starts loading them
  speakButton.onclick = async () => {
    speechSynthesis.cancel();
    const voices = speechSynthesis.getVoices().filter(each => each.lang.startsWith("ja"));
    voice = voices.find(each => each.localService) ?? voices[0];
    if (!voice) return warn("このブラウザーには日本語の声がありません。");
    speakButton.setAttribute("aria-pressed", !isOn(speakButton) && (voice.localService || (await agreed("speak"))));
  };
}

// What is new replaces what is still being said, since a late turn is a wrong one.
export function speak(replies, { volume = 10, muted = false }) {
  if (!isOn(speakButton) || !replies.length) return;
  speechSynthesis.cancel();
  if (muted) return;
  const utterance = new SpeechSynthesisUtterance(replies.join("\n"));
  speechSynthesis.speak(Object.assign(utterance, { lang: "ja-JP", voice, volume: volume / 10 }));
}
