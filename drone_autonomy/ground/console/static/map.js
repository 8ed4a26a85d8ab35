// The map, north up: the terrain, what was searched, the segments, the finds and the drones.

import { choose } from "./card.js";
import { byId, setAttributes, setText, showPane } from "./dom.js";
import { request } from "./station.js";
import { drawGaps } from "./tools.js";
import * as words from "./words.js";

/** The map costs the most to draw, so in a rush of alerts it lets the card go first. */
const EVERY_MS = 750;
const CLOSEST_FIT = 18;
const LINE_PX = { segment: 2.5, gap: 1.5, path: 1 };
const MARKER_PX = { mark: 20, aircraft: 22, segment: 0 };
/** How far a label may be moved down: not at all, to below its marker, and for a segment further. */
const LABEL_SHIFTS_PX = { mark: [0, 40], aircraft: [0, 42], segment: [0, 40, -40, 70] };
const SIGNS = { confirmed: "✓", flagged: "?", rejected: "✕", high: "!" };

const options = { attributionControl: false, keyboard: false, maxZoom: 22, preferCanvas: true };
const map = L.map("chart", { ...options, zoomSnap: 0.25 }).setView([0, 0], 2);
const ground = L.geoJSON(null, { style, onEachFeature: explain }).addTo(map);
const ring = { radius: 0, color: "#000", weight: 1.5, interactive: false };
const rings = {
  error_m: L.circle([0, 0], { ...ring, fillOpacity: 0.1 }),
  reach_m: L.circle([0, 0], { ...ring, fill: false, dashArray: "4 6" }),
};
const [finds, aircraft, segments, tiles] = [new Map(), new Map(), new Map(), new Map()];
let groundVersion = null;
let fetching = false;
let groundBounds = null;
let drawnAt = -Infinity;
let chosen = null;
let fitting = true;

/** Leaflet would take a string for markup. */
const plain = (text) => Object.assign(document.createElement("span"), { textContent: text });

function style({ properties: { kind, stroke, fill, ...others } }) {
  const dashArray = kind === "path" ? "2 5" : null;
  const [weight, fillOpacity] = [LINE_PX[kind] ?? 0, others["fill-opacity"] ?? 0];
  return { color: stroke, stroke: weight > 0, weight, dashArray, fillColor: fill, fillOpacity };
}

function explain({ properties }, layer) {
  layer.bindPopup(plain(properties.title));
}

async function refreshGround(version) {
  if (version === groundVersion || fetching) return;
  fetching = true;
  const survey = await request("survey").catch(console.error);
  fetching = false;
  if (!survey) return;
  groundVersion = version;
  drawGaps(survey);
  byId("bands").style.background = `linear-gradient(to right, ${survey.scale})`;
  ground.clearLayers().addData(survey.features);
  groundBounds = ground.getBounds();
  const named = ground.getLayers().filter((layer) => layer.feature.properties.kind === "segment");
  const labels = named.map((layer, id) => ({
    id,
    position: layer.getBounds().getCenter(),
    label: layer.feature.properties.name,
  }));
  place(segments, labels, "segment");
  survey.layers.forEach((name, zIndex) => {
    const layer = () =>
      L.tileLayer(`api/tiles/${name}/{z}/{x}/{y}`, { maxZoom: 22, zIndex }).addTo(map);
    tiles.set(name, tiles.get(name) ?? layer());
  });
}

/** Keep one marker for each item, with a label if the item has one. */
function place(markers, items, className, draw) {
  const size = MARKER_PX[className];
  const unused = new Set(markers.keys());
  for (const item of items) {
    if (!unused.delete(item.id)) {
      const icon = L.divIcon({
        className,
        iconSize: [size, size],
        tooltipAnchor: [0, 4 - size / 2],
      });
      const marker = L.marker(item.position, { icon, keyboard: false, interactive: Boolean(draw) });
      markers.set(item.id, marker.addTo(map));
    }
    const marker = markers.get(item.id);
    if (!marker.getLatLng().equals(item.position)) marker.setLatLng(item.position);
    if (marker.label !== item.label) {
      const label = { permanent: true, direction: "top", className: "label" };
      marker.unbindTooltip().label = item.label;
      if (item.label) marker.bindTooltip(plain(item.label), label);
    }
    draw?.(marker, item);
  }
  for (const id of unused) {
    markers.get(id).remove();
    markers.delete(id);
  }
}

export function drawMap({ survey, marks, drones, card }) {
  if (card?.id === chosen && performance.now() - drawnAt < EVERY_MS) return;
  [drawnAt, chosen] = [performance.now(), card?.id];
  refreshGround(survey);
  const isNamed = (mark) => mark.id === chosen || mark.status === "confirmed";
  const named = marks.map((mark) => ({ ...mark, label: isNamed(mark) ? mark.id : undefined }));
  place(finds, named, "mark", drawMark);
  const flying = drones.filter(({ state }) => state?.position?.every(Number.isFinite));
  const labelled = flying.map(({ name, linked, state }) => ({
    id: name,
    position: state.position,
    label: linked ? name : `${name} (lost)`,
  }));
  place(aircraft, labelled, "aircraft");
  for (const [radius, circle] of Object.entries(rings)) {
    const position = card?.position;
    if (position?.[radius]) circle.setLatLng(position.point).setRadius(position[radius]).addTo(map);
    else circle.remove();
  }
  fit();
  thinLabels();
}

function drawMark(marker, mark) {
  const tone = words.tone(mark);
  setAttributes(marker.getElement(), {
    "data-tone": tone,
    "aria-current": mark.id === chosen,
    title: mark.id,
  });
  setText(marker.getElement(), SIGNS[tone] ?? "");
  const height = mark.id === chosen ? 2000 : tone in SIGNS ? 1000 : 0;
  if (marker.options.zIndexOffset !== height) marker.setZIndexOffset(height);
  marker.off("click").on("click", () => choose(mark.id));
}

/** Follow the whole search until the operator moves the map. */
function fit() {
  const bounds = L.latLngBounds(
    [...finds.values(), ...aircraft.values()].map((each) => each.getLatLng()),
  );
  if (groundBounds?.isValid()) bounds.extend(groundBounds);
  byId("no-position").hidden = bounds.isValid();
  setAttributes(byId("fit"), { "aria-pressed": fitting });
  if (!fitting || !bounds.isValid() || map.getSize().x === 0) return;
  const margins = { paddingTopLeft: [30, 60], paddingBottomRight: [30, 24] };
  map.fitBounds(bounds, { ...margins, maxZoom: CLOSEST_FIT, animate: false });
}

/** Move each label clear of the named markers and of the labels that matter more, or hide it. */
function thinLabels() {
  const all = [finds.get(chosen), ...aircraft.values(), ...finds.values(), ...segments.values()];
  const markers = [...new Set(all)].filter((marker) => marker?.getTooltip()?.getElement());
  const labels = markers.map((marker) => marker.getTooltip().getElement());
  for (const label of labels) label.style.translate = "";
  const boxOf = (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return L.bounds([left, top], [right, bottom]);
  };
  const boxes = labels.map(boxOf);
  const taken = markers.map((marker) => boxOf(marker.getElement()));
  markers.forEach((marker, index) => {
    const shifted = (px) => L.bounds(boxes[index].min.add([0, px]), boxes[index].max.add([0, px]));
    const isClear = (px) =>
      !taken.some((box, other) => other !== index && box.overlaps(shifted(px)));
    const shift = LABEL_SHIFTS_PX[marker.options.icon.options.className].find(isClear);
    labels[index].classList.toggle("crowded", shift === undefined);
    if (shift === undefined) return;
    labels[index].style.translate = `0 ${shift}px`;
    taken.push(shifted(shift));
  });
}

L.control.scale({ imperial: false }).addTo(map);
map.on("zoomend", thinLabels);
for (const event of ["pointerdown", "wheel"]) {
  byId("chart").addEventListener(event, ({ target }) => (fitting &&= target.matches(".mark")), {
    capture: true,
  });
}
new ResizeObserver(() => {
  map.invalidateSize();
  fit();
}).observe(byId("chart"));
byId("fit").onclick = () => {
  fitting = true;
  fit();
};
byId("enlarge").onclick = () => showPane(document.body.dataset.pane === "map" ? "card" : "map");
