// What lies over the map: the next turn, and the list that the state asks for.

import { element } from "./chat.js";
import { spokenLength } from "./path.js";

const ARROWS = {
  straight: "↑", slight_right: "↗", right: "↱", slight_left: "↖", left: "↰", u_turn: "↶", waypoint: "◎", arrive: "⚑",
};
const EXAMPLES = ["東京駅に行きたい", "近くのコンビニ", "二番目／他には／そこに寄って", "有料道路を避けて", "地図を拡大／3Dにして", "音量を下げて"];
const byId = id => document.getElementById(id);
const line = (...content) => element("p", {}, ...content);

function ahead(route, passed) {
  return route?.steps.filter(step => step.at_m > passed && step.turn !== "start") ?? [];
}

function nameOf(step, state) {
  return { arrive: state.destination?.name, waypoint: state.waypoints[0]?.name }[step.turn] ?? step.road;
}

export function showBanner(state, passed, position) {
  const { route, destination } = state;
  byId("banner").hidden = !destination;
  if (!destination) return;
  const step = ahead(route, passed)[0] ?? route?.steps.at(-1);
  byId("arrow").textContent = ARROWS[step?.turn ?? "arrive"];
  byId("turn-distance").textContent = step ? spokenLength(Math.max(step.at_m - passed, 0)) : "";
  byId("turn-road").textContent = step ? nameOf(step, state) : destination.name;
  if (route) {
    const left = Math.max(route.distance_m - passed, 0);
    const time = new Date(Date.now() + (1000 * route.duration_s * left) / (route.distance_m || 1));
    byId("remaining").textContent = `残り ${spokenLength(left)}・${time.toLocaleTimeString("ja", { timeStyle: "short" })} 着`;
  } else {
    const isPlaced = position && destination.lat != null;
    byId("remaining").textContent = isPlaced ? `直線で ${spokenLength(position.distanceTo([destination.lat, destination.lon]))}` : "";
  }
}

export function showPanel(state, passed, incidents) {
  const [title, rows] = contents(state, passed, incidents);
  byId("panel").hidden = !title;
  byId("panel").replaceChildren(element("h2", {}, title ?? ""), ...(rows ?? []));
}

function contents(state, passed, incidents) {
  if (state.panel === "search" && !state.results.length) {
    return [state.search.keywords.join("・"), [line("この場所のデータはありません")]];
  }
  if (state.panel === "manual") return ["話しかけ方", EXAMPLES.map(example => line(`「${example}」`))];
  if (state.panel === "traffic") {
    const none = incidents ? "渋滞の情報はありません" : "リアルタイムのデータはありません";
    return ["渋滞情報", incidents?.length ? incidents.map(each => line(each.name)) : [line(none)]];
  }
  if (state.view !== "highway") return [];
  // As on a road sign, the nearest is at the bottom.
  const exits = ahead(state.route, passed).slice(0, 4).reverse().map(step => element(
    "div", { className: "exit" },
    element("span", {}, `${ARROWS[step.turn]} ${nameOf(step, state)}`), element("b", {}, spokenLength(step.at_m - passed)),
  ));
  return ["ハイウェイモード", exits.length ? exits : [line("ルートがあると、この先の分岐を表示します")]];
}
