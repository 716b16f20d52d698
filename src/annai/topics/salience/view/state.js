// What the views share: the data, what the reader has chosen, and ways to draw.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const sentences = data.sentences.map(([text, speaker, time, conversation]) => ({ text, speaker, time, conversation }));
const LAST = sentences.length - 1;
const NARROWEST = Math.min(LAST, 4);
const MAX_WORDS = 6;
const SMOOTHING = 60; // the window reaches a sixtieth of the range to each side

const topics = data.mixtures.map((thousandths, number) => ({
  key: `topic-${number}`,
  name: `${number} ${data.topicWords[number].join("・")}`,
  tone: `--tone: var(--topic-${number})`,
  values: thousandths.map((value) => value / 1000),
  shown: true,
}));
const state = { first: 0, last: LAST, selected: 0, words: [], smooth: true };
const views = [];

function update(changes = {}) {
  Object.assign(state, changes);
  for (const draw of views) draw(changes);
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const count = (number) => number.toLocaleString("en");
const indices = (first, last) => Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
const strongest = (series, at) => series.reduce((best, each) => (each.values[at] > best.values[at] ? each : best));
const shortened = (text, length) => ([...text].length > length ? `${[...text].slice(0, length).join("")}…` : text);

function* groups(flat, size) {
  for (let at = 0; at < flat.length; at += size) yield flat.slice(at, at + size);
}

function zoom(first, last) {
  const width = clamp(Math.round(last - first), NARROWEST, LAST);
  const start = clamp(Math.round((first + last - width) / 2), 0, LAST - width);
  update({ first: start, last: start + width });
}

function select(sentence, changes = {}) {
  const selected = clamp(sentence, 0, LAST);
  const shift = selected - clamp(selected, state.first, state.last);
  update({ selected, first: state.first + shift, last: state.last + shift, ...changes });
}

// Adds a word's curve, or removes it. When there are too many, the oldest gives way.
function toggleWord(word) {
  const others = state.words.filter((each) => each.word !== word);
  if (others.length < state.words.length) return update({ words: others });
  const kept = others.slice(1 - MAX_WORDS);
  const colour = indices(0, MAX_WORDS - 1).find((number) => kept.every((each) => each.colour !== number));
  const values = data.salient.map((flat) => {
    for (let at = 0; at < flat.length; at += 2) if (flat[at] === word) return flat[at + 1] / 1000;
    return 0;
  });
  const tone = `--tone: var(--word-${colour})`;
  return update({ words: [...kept, { key: `word-${word}`, name: data.words[word], word, colour, tone, values }] });
}

// The sentences to plot in so many steps, and a way to read a series at them under a triangular window.
function sampling(first, last, steps, smooth = state.smooth) {
  const points = Math.max(1, Math.min(Math.floor(steps), last - first));
  const positions = indices(0, points).map((step) => first + Math.round((step * (last - first)) / points));
  const reach = Math.floor((last - first) / (smooth ? SMOOTHING : 2 * points));
  const at = (values, centre) => {
    let sum = 0;
    let weights = 0;
    for (let index = Math.max(0, centre - reach); index <= Math.min(LAST, centre + reach); index += 1) {
      const weight = reach + 1 - Math.abs(index - centre);
      sum += weight * values[index];
      weights += weight;
    }
    return sum / weights;
  };
  return { positions, at, of: (values) => positions.map((centre) => at(values, centre)) };
}

// Children that are strings become text, never markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const element = (name, attributes = {}, ...children) => filled(document.createElement(name), attributes, children);
const shape = (name, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
const line = (points) => `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;

// Calls `move` and `end` with the pointer's place in the node, and the place where it went down.
function onDrag(node, move, end = () => {}, cancel = () => {}) {
  let origin = null;
  const place = (event) => {
    const { left, top } = node.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  node.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    node.setPointerCapture(event.pointerId);
    origin = place(event);
  });
  node.addEventListener("pointermove", (event) => move(place(event), origin, event));
  node.addEventListener("pointerup", (event) => {
    if (origin) end(place(event), origin);
    origin = null;
  });
  node.addEventListener("pointercancel", () => { origin = null; cancel(); });
}
