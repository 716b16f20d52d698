// The head unit: it shows the agent's state, and tells the agent where the car is.

import { basemap, outsideMap } from "./basemap.js";
import { element } from "./chat.js";
import { address } from "./connection.js";
import { showBanner, showPanel } from "./panels.js";
import { bearing, Path, spokenLength } from "./path.js";

const SCALE_BAR_PX = 90;
const DRIVE_TICK_MS = 250;
const LONGEST_DRIVE_S = 180;
const byId = id => document.getElementById(id);
const press = (id, isOn) => byId(id).setAttribute("aria-pressed", isOn);

export class Dashboard {
  position = null;
  #heading = 0;
  #passed = 0;
  #state = {};
  #path; #driving; #watch; #incidents = [];

  // `say` sends a message, `onMove` is told each position, and `warn` shows a remark.
  constructor({ say, onMove, warn }) {
    Object.assign(this, { say, onMove, warn });
    byId("dashboard").hidden = false;
    this.map = L.map("map", { zoomControl: false, attributionControl: false, zoomSnap: 0, minZoom: 4, maxZoom: 21 });
    this.map.setView([35.681, 139.767], 15);
    this.offline = basemap(this.map).addTo(this.map);
    this.marks = L.layerGroup().addTo(this.map);
    this.car = marker([0, 0], element("div", { className: "car" }), { zIndexOffset: 1000 });
    this.map.on("zoomend moveend", () => this.#showScale());
    this.map.on("dragstart", () => { this.isRoaming = true; });
    new ResizeObserver(() => this.map.invalidateSize()).observe(byId("map"));
    // Unlike Leaflet's own click, an offset is right on a map that is turned.
    this.map.on("click", ({ originalEvent: { target, offsetX, offsetY } }) => {
      if (target.id !== "sheet") return;
      this.#stopDriving();
      this.#stopWatching();
      this.moveTo(this.map.containerPointToLatLng([offsetX, offsetY]));
    });
    byId("zoom-in").onclick = () => say({ text: "/zoom_in" }, "拡大");
    byId("zoom-out").onclick = () => say({ text: "/zoom_out" }, "縮小");
    byId("locate").onclick = () => (this.#watch === undefined ? this.#startWatching() : this.#stopWatching());
    byId("drive").onclick = () => (this.#driving ? this.#stopDriving() : this.#startDriving());
    byId("tiles").onclick = () => this.#toggleOutside();
    this.#begin();
  }

  show(state, commands = []) {
    const before = this.#state;
    this.#state = state;
    const types = new Set(commands.map(command => command.type));
    if (types.has("show_traffic")) this.#incidents = commands.find(each => each.type === "show_places")?.places ?? null;
    if (state.route?.shape !== before.route?.shape) {
      this.#path = state.route && new Path(state.route.shape);
      this.#passed = state.progress.passed_m;
    }
    if (!state.route) this.#stopDriving();
    byId("drive").disabled = !state.route;
    byId("dashboard").dataset.view = state.view;
    byId("dashboard").dataset.orientation = state.orientation;
    byId("volume").firstChild.value = state.muted ? 0 : state.volume;
    byId("volume").lastChild.value = state.muted ? "消音" : `音量 ${state.volume}`;
    this.#turn();
    this.#mark();
    if (state.scale_m !== before.scale_m || types.has("set_scale")) this.#zoom();
    if (state.results.length && String(state.results.map(pointOf)) !== String(before.results?.map(pointOf))) {
      this.#fit(state.results.map(pointOf));
    } else if (types.has("start_guidance") && state.destination?.lat != null) {
      this.#fit(this.#path?.points ?? [pointOf(state.destination)]);
    }
    this.#showProgress();
  }

  moveTo(point, heading) {
    const moved = this.position && this.position.distanceTo(point) > 2;
    const wanted = heading ?? (moved ? bearing(this.position, point) : this.#heading);
    this.#heading += ((((wanted - this.#heading) % 360) + 540) % 360) - 180; // the short way round
    this.position = point;
    this.car.setLatLng(point).addTo(this.map);
    const isFollowed = this.#driving || this.#watch !== undefined;
    if (this.#isTurned || (isFollowed && !this.isRoaming)) this.map.panTo(point, { duration: 0.25, easeLinearity: 1 });
    if (this.#path && !this.#driving) this.#passed = this.#path.along(point, Math.max(this.#state.progress.passed_m - 30, 0));
    this.#turn();
    this.#showProgress();
    if (!this.#path) this.#mark();
    this.onMove(this.place);
  }

  get place() {
    return this.position ? { lat: this.position.lat, lon: this.position.wrap().lng } : undefined;
  }

  get #isTurned() {
    return this.#state.orientation === "heading_up" || this.#state.view === "sky";
  }

  async #begin() {
    const { credits, roads } = await (await fetch(address("map/info"))).json();
    this.credits = credits.sort((a, b) => b.includes("OpenStreetMap") - a.includes("OpenStreetMap"));
    this.#showCredits();
    if (roads.length && !this.position && !this.#state.destination) {
      const [south, north, west, east] = roads[0];
      this.map.panTo([(south + north) / 2, (west + east) / 2], { animate: false });
    }
    if (!roads.length) this.warn("道路データがありません。「地理院地図」を押すと地図を表示します。");
  }

  #turn() {
    const { style, classList } = byId("dashboard");
    style.setProperty("--heading", `${this.#heading}deg`);
    style.setProperty("--bearing", `${this.#state.orientation === "heading_up" ? this.#heading : 0}deg`);
    style.setProperty("--tilt", this.#state.view === "sky" ? "55deg" : "0deg");
    if (classList.contains("turned") === this.#isTurned) return;
    classList.toggle("turned", this.#isTurned);
    // Leaflet cannot follow a finger on a turned map, so that one stays on the car.
    for (const gesture of ["dragging", "scrollWheelZoom", "touchZoom", "doubleClickZoom"]) {
      this.map[gesture][this.#isTurned ? "disable" : "enable"]();
    }
    this.map.invalidateSize();
    if (this.position) this.map.panTo(this.position, { animate: false });
  }

  #mark() {
    const { destination, waypoints = [], results = [], home, panel } = this.#state;
    this.marks.clearLayers();
    const pin = (place, text, kind, onClick) => place?.lat != null &&
      marker(pointOf(place), element("div", { className: `upright pin ${kind}` }, text), { title: place.name })
        .on("click", () => onClick?.()).addTo(this.marks);
    if (this.#path) {
      L.polyline(this.#path.points, { className: "route", weight: 7, opacity: 0.9, interactive: false }).addTo(this.marks);
    } else if (destination?.lat != null && this.position) {
      const points = [this.position, ...[...waypoints, destination].filter(each => each.lat != null).map(pointOf)];
      L.polyline(points, { className: "direct", weight: 3, dashArray: "6 8", interactive: false }).addTo(this.marks);
    }
    pin(home, "自宅", "");
    waypoints.forEach(place => pin(place, "経由", "stop"));
    pin(destination, "目的地", "goal");
    results.forEach((place, index) => pin(place, `${index + 1}`, "result", () => this.say({ text: `${index + 1}番目` })));
    if (panel === "traffic") this.#incidents?.forEach(place => pin(place, "！", "incident"));
  }

  #zoom() {
    const centre = this.position && !this.isRoaming ? this.position : this.map.getCenter();
    const zoom = Math.log2((156543 * Math.cos(centre.lat * Math.PI / 180) * SCALE_BAR_PX) / this.#state.scale_m);
    this.map.setView(centre, zoom, { animate: false });
  }

  #fit(points) {
    if (this.#isTurned || this.#driving) return;
    const bounds = L.latLngBounds([...points, ...(this.position && !this.#state.search?.near ? [this.position] : [])]);
    this.map.fitBounds(bounds, { paddingTopLeft: [50, 100], paddingBottomRight: [50, 120], maxZoom: 17.5, animate: false });
  }

  #showScale() {
    const perPixel = (156543 * Math.cos(this.map.getCenter().lat * Math.PI / 180)) / 2 ** this.map.getZoom();
    // Between zoom levels Leaflet scales its tiles, and the labels on them.
    byId("dashboard").style.setProperty("--unscale", 2 ** (Math.round(this.map.getZoom()) - this.map.getZoom()));
    const wanted = perPixel * SCALE_BAR_PX;
    const isAsked = Math.abs(wanted / this.#state.scale_m - 1) < 0.05;
    const metres = isAsked ? this.#state.scale_m : +wanted.toPrecision(1);
    byId("scale").firstChild.style.width = `${metres / perPixel}px`;
    byId("scale").lastChild.value = metres < 1000 ? `${metres} m` : spokenLength(metres);
  }

  #showProgress() {
    showBanner(this.#state, this.#passed, this.position);
    showPanel(this.#state, this.#passed, this.#incidents);
  }

  #showCredits() {
    byId("credits").textContent = [...(this.outside ? ["地理院タイル（国土地理院）"] : []), ...(this.credits ?? [])].join(" ｜ ");
  }

  #toggleOutside() {
    this.outside?.remove();
    this.outside = this.outside ? null : outsideMap().addTo(this.map);
    this.outside?.once("tileerror", () => this.warn("地理院地図を読み込めません。通信を確かめてください。"));
    this.outside?.once("tileload", () => this.outside && this.offline.remove());
    this.offline.addTo(this.map);
    press("tiles", Boolean(this.outside));
    this.#showCredits();
  }

  #startWatching() {
    this.#stopDriving();
    this.isRoaming = false;
    press("locate", true);
    this.#watch = navigator.geolocation.watchPosition(
      ({ coords }) => this.moveTo(L.latLng(coords.latitude, coords.longitude), coords.speed > 1 ? coords.heading : undefined),
      error => {
        if (error.code !== error.PERMISSION_DENIED && this.position) return; // as in a tunnel
        this.#stopWatching();
        this.warn(isSecureContext ? "現在地を取得できません。地図を押して指定してください。" : "現在地を使うには HTTPS で開いてください。");
      },
      { enableHighAccuracy: true },
    );
  }

  #stopWatching() {
    if (this.#watch !== undefined) navigator.geolocation.clearWatch(this.#watch);
    this.#watch = undefined;
    press("locate", false);
  }

  // At 50 km/h, or faster if that would take too long.
  #startDriving() {
    this.#stopWatching();
    this.isRoaming = false;
    press("drive", true);
    this.#zoom();
    this.#driving = setInterval(() => {
      const speed = Math.max(14, this.#path.length / LONGEST_DRIVE_S);
      const isAtEnd = this.#passed >= this.#path.length;
      this.#passed = Math.min(this.#passed + (speed * DRIVE_TICK_MS) / 1000, this.#path.length);
      this.moveTo(this.#path.at(this.#passed));
      if (isAtEnd) this.#stopDriving();
    }, DRIVE_TICK_MS);
  }

  #stopDriving() {
    this.#driving = clearInterval(this.#driving);
    press("drive", false);
  }
}

function pointOf(place) {
  return [place.lat, place.lon];
}

function marker(point, html, options) {
  return L.marker(point, { icon: L.divIcon({ html, className: "", iconSize: [0, 0] }), keyboard: false, ...options });
}
