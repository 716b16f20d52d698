// The offline map: imported roads drawn on canvas tiles, with labels that stay upright.

import { element } from "./chat.js";
import { address } from "./connection.js";

const TILE = 512;
const RAILWAY = 6;
const WIDTHS = [9, 8, 7, 6, 4, 2, 2];
const COLOURS = {
  light: ["#7fbf9a", "#f3c56b", "#fbe7a8", "#fff", "#fff", "#fff", "#9a9ca3"],
  dark: ["#3f8563", "#9a7b3c", "#6c6650", "#555c68", "#434a55", "#363c46", "#6d727b"],
};
const dark = matchMedia("(prefers-color-scheme: dark)");

function drawRoads(canvas, roads, project, zoom) {
  const pen = canvas.getContext("2d");
  pen.scale(canvas.width / TILE, canvas.width / TILE);
  pen.lineJoin = "round";
  const thickness = Math.min(Math.max(1.45 ** (zoom - 16), 0.2), 3);
  const strokes = roads.sort((a, b) => b.level - a.level).map(({ level, points }) => {
    const path = new Path2D();
    points.map(project).forEach(({ x, y }) => path.lineTo(x, y));
    return { level, path };
  });
  for (const isCasing of [true, false]) {
    for (const { level, path } of strokes) {
      if (isCasing && level === RAILWAY) continue;
      pen.lineCap = level === RAILWAY ? "butt" : "round";
      pen.setLineDash(level === RAILWAY ? [8, 6] : []);
      pen.lineWidth = WIDTHS[level] * thickness + (isCasing ? 2 : 0);
      pen.strokeStyle = isCasing ? (dark.matches ? "#11141a" : "#cfccc0") : COLOURS[dark.matches ? "dark" : "light"][level];
      pen.stroke(path);
    }
  }
}

function* spaced(labels, project) {
  const taken = [];
  for (const label of labels) {
    const { x, y } = project(label.point);
    const name = label.name.length > 12 ? `${label.name.slice(0, 11)}…` : label.name;
    const half = name.length * 6 + 14;
    const isInside = x >= 0 && x < TILE && y >= 0 && y < TILE;
    if (!isInside || taken.some(other => other.name === name || (Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 44))) continue;
    taken.push({ x, y, half, name });
    const node = element("span", { className: `upright label ${label.is_major ? "major" : ""}` }, name);
    Object.assign(node.style, { left: `${x}px`, top: `${y}px` });
    yield node;
  }
}

export function basemap(map) {
  map.createPane("labels").style.zIndex = 420;
  const contents = new Map();
  const layer = (options, fill) => Object.assign(L.gridLayer({ tileSize: TILE, maxZoom: 21, ...options }), {
    createTile(coords, done) {
      const tile = element("div", {});
      const project = point => map.project(point, coords.z).subtract([coords.x * TILE, coords.y * TILE]);
      const url = address(`map/tiles/${coords.z - 1}/${coords.x}/${coords.y}`).href;
      if (contents.size > 300) contents.clear();
      if (!contents.has(url)) contents.set(url, fetch(url).then(response => response.json()));
      contents.get(url)
        .then(content => fill(tile, content, project, coords.z))
        .then(() => done(null, tile), error => { contents.delete(url); done(error, tile); });
      return tile;
    },
  });
  const roads = layer({}, (tile, content, project, zoom) => {
    const size = TILE * Math.min(devicePixelRatio, 2);
    const canvas = element("canvas", { width: size, height: size, className: "roads" });
    canvas.style.width = "100%";
    drawRoads(canvas, content.roads, project, zoom);
    if (content.roads.length) tile.append(canvas);
  });
  const labels = layer({ pane: "labels" }, (tile, content, project, zoom) => {
    const streets = content.roads.filter(road => road.name && road.level < 4 && zoom >= 16)
      .map(({ name, points }) => ({ name, point: points[points.length >> 1] }));
    const [major, minor] = [true, false].map(is => content.labels.filter(label => label.is_major === is));
    tile.append(...spaced([...major, ...streets, ...minor], project));
  });
  dark.onchange = () => roads.redraw();
  return L.layerGroup([roads, labels]);
}

export function outsideMap() {
  return L.tileLayer("https://cyberjapandata.gsi.go.jp/xyz/pale/{z}/{x}/{y}.png", {
    minNativeZoom: 5, maxNativeZoom: 18, maxZoom: 21, className: "outside",
  });
}
