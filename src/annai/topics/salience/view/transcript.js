// The sentences around the selected one, and what is salient there.
{
  const lines = byId("lines");
  const list = lines.querySelector("ol");
  const REACH = 60;
  const SALIENT_SHOWN = 8;
  let [from, to] = [0, Math.min(LAST, 2 * REACH)];

  // Offsets count code points. A compound comes before its parts, and hides them.
  function marked(at) {
    const characters = [...sentences[at].text];
    const pieces = [];
    let done = 0;
    for (const [word, start, end] of groups(data.spans[at], 3)) {
      const series = state.words.find((each) => each.word === word);
      if (!series || start < done) continue;
      pieces.push(characters.slice(done, start).join(""));
      pieces.push(element("mark", { style: series.tone }, characters.slice(start, end).join("")));
      done = end;
    }
    return [...pieces, characters.slice(done).join("")];
  }

  function item(at) {
    const { speaker, time, conversation } = sentences[at];
    const before = at > from ? sentences[at - 1] : {};
    const isNew = conversation !== before.conversation;
    const heading = isNew || speaker !== before.speaker ? [isNew && conversation, speaker, time].filter(Boolean) : [];
    return element(
      "li", { value: at + 1, style: strongest(topics, at).tone },
      element("small", {}, count(at + 1)),
      element("div", {}, element("b", {}, heading.join(" · ")), element("span", {}, ...marked(at))),
    );
  }

  function fill() {
    list.replaceChildren(...indices(from, to).map(item));
    byId("earlier").hidden = from === 0;
    byId("later").hidden = to === LAST;
  }

  function drawTranscript(changes) {
    if (changes.selected === undefined && !changes.words) return;
    const { selected } = state;
    const isOutside = selected < from || selected > to;
    if (isOutside) [from, to] = [Math.max(0, selected - REACH), Math.min(LAST, selected + REACH)];
    if (isOutside || changes.words) fill();
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = list.children[selected - from];
    current.setAttribute("aria-current", "true");
    if (changes.selected !== undefined && !changes.inPlace) lines.scrollTop = current.offsetTop - 48;
    if (changes.reveal && lines.getBoundingClientRect().top + 110 > innerHeight) {
      scrollBy({ top: lines.getBoundingClientRect().top + 220 - innerHeight, behavior: "smooth" });
    }
    byId("salient").replaceChildren(
      element("small", { lang: "en" }, `Salient at ${count(selected + 1)}`),
      ...[...groups(data.salient[selected], 2)].slice(0, SALIENT_SHOWN).map(([word, value]) => element(
        "button", { type: "button", class: "chip", "data-word": data.words[word] },
        data.words[word], element("span", { class: "muted" }, ` ${(value / 1000).toFixed(2)}`),
      )),
    );
  }

  function extend(earlier, later) {
    const height = lines.scrollHeight;
    [from, to] = [Math.max(0, from - earlier), Math.min(LAST, to + later)];
    fill();
    list.children[state.selected - from].setAttribute("aria-current", "true");
    if (earlier) lines.scrollTop = lines.scrollHeight - height;
  }
  byId("earlier").addEventListener("click", () => extend(2 * REACH, 0));
  byId("later").addEventListener("click", () => extend(0, 2 * REACH));
  list.addEventListener("click", ({ target }) => {
    if (target.closest("li")) select(target.closest("li").value - 1, { inPlace: true });
  });

  views.push(drawTranscript);
}
