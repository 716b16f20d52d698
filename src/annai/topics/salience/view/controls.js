// Choosing topics, words and the range.
{
  const input = byId("word");
  const notice = byId("notice");
  const SUGGESTIONS = 12;
  const numbers = new Map(data.words.map((word, number) => [word, number]));
  const keys = data.words.map(folded);
  const mentions = data.words.map(() => 0);
  for (const flat of data.spans) for (let at = 0; at < flat.length; at += 3) mentions[flat[at]] += 1;
  const commonest = [...keys.keys()].sort((one, other) => mentions[other] - mentions[one]);
  const isDrawn = (word) => state.words.some((each) => each.word === word);
  const matches = () => {
    const wanted = folded(input.value.trim());
    return commonest.filter((word) => keys[word].includes(wanted));
  };

  const toggles = topics.map((topic) => {
    const chip = element("button", { type: "button", class: "chip", style: topic.tone, "aria-pressed": true }, topic.name);
    chip.addEventListener("click", () => {
      topic.shown = !topic.shown;
      chip.setAttribute("aria-pressed", topic.shown);
      update();
    });
    return chip;
  });

  function drawChoices(changes) {
    if (changes.words) {
      byId("chips").replaceChildren(...toggles, ...state.words.map(({ name, tone }) => element(
        "button", { type: "button", class: "chip", style: tone, "data-word": name, "aria-label": `Remove ${name}` }, `${name} ×`,
      )));
    }
    for (const chip of document.querySelectorAll(":is(#topics, #salient) [data-word]")) {
      chip.setAttribute("aria-pressed", isDrawn(numbers.get(chip.dataset.word)));
    }
    const width = state.last - state.first;
    byId("range").textContent = `Sentences ${count(state.first + 1)}–${count(state.last + 1)}`;
    byId("zoom-in").disabled = width <= NARROWEST;
    byId("zoom-out").disabled = byId("whole").disabled = width === LAST;
  }

  document.addEventListener("click", ({ target }) => {
    const chip = target.closest("[data-word]");
    if (!chip) return;
    const word = numbers.get(chip.dataset.word);
    toggleWord(word);
    if (isDrawn(word) && chip.closest("#topics")) byId("flow").scrollIntoView({ behavior: "smooth" });
  });
  input.addEventListener("input", () => {
    notice.hidden = true;
    byId("matches").replaceChildren(...matches().slice(0, SUGGESTIONS).map((word) => new Option("", data.words[word])));
  });
  byId("add").addEventListener("submit", (event) => {
    event.preventDefault();
    const wanted = input.value.trim();
    if (!wanted) return;
    const word = matches().find((each) => keys[each] === folded(wanted)) ?? matches()[0];
    notice.hidden = word !== undefined;
    notice.textContent = `No noun in this transcript contains “${wanted}”.`;
    if (word === undefined) return;
    if (!isDrawn(word)) toggleWord(word);
    input.value = "";
  });

  function scaleRange(factor) {
    const { first, last, selected } = state;
    const centre = selected > first && selected < last ? selected : (first + last) / 2;
    zoom(centre - ((last - first) * factor) / 2, centre + ((last - first) * factor) / 2);
  }
  byId("zoom-in").addEventListener("click", () => scaleRange(0.5));
  byId("zoom-out").addEventListener("click", () => scaleRange(2));
  byId("whole").addEventListener("click", () => zoom(0, LAST));
  byId("smooth").addEventListener("change", ({ target }) => update({ smooth: target.checked }));
  addEventListener("resize", () => update());

  views.push(drawChoices);
  update({ words: [], selected: 0 });
}
