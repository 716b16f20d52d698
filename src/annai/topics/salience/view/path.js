// The zoomed range as a path through three series.
{
  const space = byId("space");
  const selects = [...document.querySelectorAll("select.axis")];
  const position = byId("position");
  const play = byId("play");
  const STEPS = 300;
  const FRAME_MS = 80;
  const camera = { turn: 0.95, tilt: 0.4 };
  let timer = null;

  // Shares sum to one, so they would keep to a plane. A topic's axis is its part of the total salience.
  const totals = data.salient.map((flat) => flat.reduce((sum, value, at) => sum + (at % 2) * value, 0) / 1000);
  const topicAxes = topics.map((each) => ({ ...each, values: each.values.map((share, at) => share * totals[at]) }));
  const order = { key: "order", name: "Time", tone: "--tone: var(--muted)", values: indices(0, LAST) };
  const choices = () => [...topicAxes, ...state.words, order];

  function project([x, y, z]) {
    const [east, north, up] = [x - 0.5, y - 0.5, z - 0.4];
    const across = north * Math.cos(camera.turn) - east * Math.sin(camera.turn);
    const towards = east * Math.cos(camera.turn) + north * Math.sin(camera.turn);
    const size = Math.min(space.clientWidth / 1.55, space.clientHeight / 1.7);
    const down = towards * Math.sin(camera.tilt) - up * Math.cos(camera.tilt);
    return [space.clientWidth / 2 + size * across, space.clientHeight * 0.56 + size * down];
  }
  const through = (points, attributes) => shape("path", { ...attributes, d: line(points.map(project)) });

  function frame(axes) {
    const ticks = [0, 0.25, 0.5, 0.75, 1];
    return [
      through([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], { class: "floor" }),
      ...ticks.flatMap((at) => [[[at, 0, 0], [at, 1, 0]], [[0, at, 0], [1, at, 0]]]).map((ends) => through(ends, { class: "grid" })),
      ...axes.map(({ tone }, axis) => through([[0, 0, 0], [0, 1, 2].map((each) => +(each === axis))], { class: "axis", style: tone })),
    ];
  }

  function labels(axes) {
    return axes.map(({ name, tone }, axis) => {
      const [x, y] = project([0, 1, 2].map((each) => +(each === axis)));
      const place = { x: clamp(x, 62, space.clientWidth - 62), y: y + (axis === 2 ? -8 : 20) };
      return shape("text", { ...place, style: tone, "text-anchor": "middle", lang: "ja" }, shortened(name, 10));
    });
  }

  function drawPath() {
    const axes = selects.map(({ value }) => choices().find(({ key }) => key === value));
    const { positions, at, of } = sampling(state.first, state.last, STEPS);
    const samples = axes.map(({ values }) => of(values));
    const lows = axes.map((each, axis) => (each === order ? samples[axis][0] : 0));
    const peaks = samples.map((values, axis) => Math.max(1e-3, Math.max(...values) - lows[axis]));
    // Topics share one scale, so that one which is absent from the range stays flat.
    const topicPeak = Math.max(...peaks.filter((_, axis) => topicAxes.includes(axes[axis])));
    const spans = axes.map((each, axis) => (topicAxes.includes(each) ? topicPeak : peaks[axis]));
    const placed = (values) => values.map((value, axis) => (value - lows[axis]) / spans[axis]);
    const points = positions.map((_, step) => placed(samples.map((values) => values[step])));
    const steps = points.slice(1).map((point, step) => through([points[step], point], {
      class: "step", style: strongest(topics, positions[step]).tone, opacity: positions[step] < state.selected ? 1 : 0.45,
    }));
    const now = placed(axes.map(({ values }) => at(values, clamp(state.selected, state.first, state.last))));
    const [cx, cy] = project(now);
    space.replaceChildren(
      ...frame(axes),
      through(points.map(([x, y]) => [x, y, 0]), { class: "shadow" }),
      ...steps,
      through([now, [now[0], now[1], 0]], { class: "boundary" }),
      shape("circle", { cx, cy, r: 6 }),
      ...labels(axes),
    );
  }

  function drawControls(changes) {
    filled(position, { min: state.first, max: state.last }, []).value = state.selected;
    if (!changes.words) return;
    selects.forEach((each, axis) => {
      const kept = choices().find(({ key }) => key === each.value) ?? topicAxes[axis] ?? order;
      each.replaceChildren(...choices().map(({ name, key }) => new Option(name, key, false, key === kept.key)));
    });
  }

  function turn(right, down) {
    camera.turn -= right / 120;
    camera.tilt = clamp(camera.tilt + down / 160, 0, Math.PI / 2);
    drawPath();
  }
  let previous = null;
  onDrag(space, (now, origin) => {
    if (origin) turn(now.x - (previous ?? origin).x, now.y - (previous ?? origin).y);
    previous = origin && now;
  }, () => { previous = null; });
  space.addEventListener("keydown", (event) => {
    const push = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] }[event.key];
    if (!push) return;
    event.preventDefault();
    turn(...push);
  });

  function stop() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }
  play.addEventListener("click", () => {
    if (timer) return stop();
    if (state.selected < state.first || state.selected >= state.last) select(state.first);
    play.textContent = "Pause";
    const range = state.last - state.first;
    timer = setInterval(() => {
      select(Math.min(state.last, state.selected + Math.ceil(range / STEPS)));
      if (state.selected === state.last) stop();
    }, clamp((FRAME_MS * STEPS) / (range || 1), FRAME_MS, 600));
  });
  position.addEventListener("input", () => select(position.valueAsNumber));
  for (const each of selects) each.addEventListener("change", drawPath);

  views.push(drawControls, drawPath);
}
