// The curves of the zoomed range, and the overview under them.
{
  const curves = byId("curves");
  const overview = byId("overview");
  const tip = byId("tip");
  const LEFT = 34;
  const RIGHT = 8;
  const CAPTION = 22;
  const CLICK_PIXELS = 5;
  const hasSpeakers = sentences.some((each) => each.speaker);
  const marker = shape("rect", { class: "brush", y: CAPTION });

  const plotWidth = () => curves.clientWidth - LEFT - RIGHT;
  const scale = (first, last) => {
    const width = plotWidth();
    return (sentence) => LEFT + ((sentence - first) / (last - first || 1)) * width;
  };
  const sentenceAt = (x, first = state.first, last = state.last) =>
    clamp(Math.round(first + ((x - LEFT) / plotWidth()) * (last - first)), first, last);
  const shownTopics = () => topics.filter((each) => each.shown);
  const roundStep = (least) => [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(least))).find((n) => n >= least);

  // Each run of sentences with the same `field`, within the range.
  function* runs(field) {
    let start = state.first;
    for (let at = start + 1; at <= state.last + 1; at += 1) {
      if (at <= state.last && sentences[at][field] === sentences[start][field]) continue;
      yield { start, end: Math.min(at, state.last), name: sentences[start][field] };
      start = at;
    }
  }

  function panel(caption, series, top, height, isShare) {
    const x = scale(state.first, state.last);
    const { positions, of } = sampling(state.first, state.last, plotWidth() / 2);
    const samples = series.map((each) => of(each.values));
    const half = isShare ? 0.5 : Math.ceil(Math.max(0.01, ...samples.flat()) * 10) / 20;
    const y = (value) => top + height * (1 - value / (2 * half));
    const right = LEFT + plotWidth();
    return [
      shape("text", { class: "caption", x: LEFT, y: top - 8 }, caption),
      ...[0, half, 2 * half].flatMap((value) => [
        shape("path", { class: "grid", d: line([[LEFT, y(value)], [right, y(value)]]) }),
        shape("text", { x: LEFT - 5, y: y(value) + 4, "text-anchor": "end" }, String(+value.toFixed(3))),
      ]),
      ...series.flatMap(({ key, tone }, number) => {
        const points = positions.map((sentence, at) => [x(sentence), y(samples[number][at])]);
        return [
          shape("path", { class: "area", style: tone, d: line([[LEFT, y(0)], ...points, [points.at(-1)[0], y(0)]]) }),
          shape("path", { class: "curve", style: tone, d: line(points), "data-series": key }),
        ];
      }),
    ];
  }

  function speakers(top) {
    const x = scale(state.first, state.last);
    return [...runs("speaker")].flatMap(({ start, end, name }) => {
      const width = x(end) - x(start) - 1;
      if (!name || width < 2) return [];
      const room = Math.floor((width - 6) / 11) - 1;
      return [
        shape("rect", { class: "turn", x: x(start), y: top, width, height: 18, rx: 3 }),
        ...(room > 1 ? [shape("text", { x: x(start) + 4, y: top + 13, lang: "ja" }, shortened(name, room))] : []),
      ];
    });
  }

  function drawCurves() {
    const x = scale(state.first, state.last);
    const height = clamp(plotWidth() / 5, 130, state.words.length ? 160 : 220);
    const nodes = panel("Topics: share of what is salient", shownTopics(), CAPTION, height, true);
    let bottom = CAPTION + height;
    if (state.words.length) {
      nodes.push(...panel("Words: salience", state.words, bottom + CAPTION + 10, 100, false));
      bottom += CAPTION + 110;
    }
    const rule = (kind, at) => shape("path", { class: kind, d: line([[x(at), CAPTION], [x(at), bottom]]) });
    const conversations = [...runs("conversation")].slice(1);
    if (conversations.length < plotWidth() / 10) nodes.push(...conversations.map(({ start }) => rule("boundary", start)));
    if (state.selected >= state.first && state.selected <= state.last) nodes.push(rule("cursor", state.selected));
    marker.setAttribute("height", bottom - CAPTION);
    const axis = bottom + (hasSpeakers ? 38 : 16);
    const step = roundStep(Math.max(1, ((state.last - state.first) * 70) / plotWidth()));
    for (let number = Math.ceil((state.first + 1) / step) * step; number <= state.last + 1; number += step) {
      const anchor = x(number - 1) > plotWidth() + LEFT - 12 ? "end" : "middle";
      nodes.push(shape("text", { x: x(number - 1), y: axis, "text-anchor": anchor }, count(number)));
    }
    curves.style.height = `${axis + 6}px`;
    curves.replaceChildren(...nodes, ...speakers(bottom + 5), marker);
  }

  function drawOverview() {
    const x = scale(0, LAST);
    const { positions, of } = sampling(0, LAST, plotWidth() / 3, true);
    let floor = positions.map(() => 0);
    const bands = topics.map(({ values, tone }) => {
      const edge = (heights) => heights.map((height, at) => [x(positions[at]), 2 + 36 * height]);
      const below = edge(floor).reverse();
      floor = of(values).map((value, at) => value + floor[at]);
      return shape("path", { class: "area", style: tone, d: line([...edge(floor), ...below]) });
    });
    const box = (kind, from, to) => shape("rect", { class: kind, x: x(from), y: 1, width: x(to) - x(from), height: 38 });
    overview.replaceChildren(
      ...bands, box("outside", 0, state.first), box("outside", state.last, LAST), box("window", state.first, state.last),
    );
  }

  function showTip(x) {
    const at = sentenceAt(x);
    const { text, speaker } = sentences[at];
    const series = [...shownTopics(), ...state.words];
    tip.replaceChildren(
      element("b", {}, `${count(at + 1)} ${speaker}`),
      element("p", {}, shortened(text, 70)),
      ...series.map(({ name, tone, values }) => element("div", { style: tone }, `${values[at].toFixed(2)}　${name}`)),
    );
    tip.hidden = false;
    tip.style.left = `${x < curves.clientWidth / 2 ? x + 12 : x - 12 - tip.offsetWidth}px`;
  }

  function mark(from, to) {
    filled(marker, { x: Math.min(from, to), width: Math.max(2, Math.abs(to - from)) }, []);
  }
  function clear() {
    marker.setAttribute("width", 0);
    tip.hidden = true;
  }

  onDrag(curves, (now, origin) => {
    mark((origin ?? now).x, now.x);
    showTip(now.x);
  }, (now, origin) => {
    clear();
    if (Math.abs(now.x - origin.x) > CLICK_PIXELS) {
      zoom(sentenceAt(Math.min(now.x, origin.x)), sentenceAt(Math.max(now.x, origin.x)));
    } else {
      select(sentenceAt(now.x), { reveal: true });
    }
  }, clear);
  curves.addEventListener("pointerleave", clear);
  curves.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -LAST, End: LAST }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    select(state.selected + step * (event.shiftKey ? 10 : 1));
  });

  const centre = ({ x }) => {
    const half = (state.last - state.first) / 2;
    zoom(sentenceAt(x, 0, LAST) - half, sentenceAt(x, 0, LAST) + half);
  };
  onDrag(overview, (now, origin) => origin && centre(now), centre);

  views.push(drawCurves, drawOverview);
}
