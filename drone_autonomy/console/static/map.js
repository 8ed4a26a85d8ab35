// The map: north up, on a flat plane in metres about the first position heard. It needs no tiles.

import { byId, drawList, parts, setAttributes, setText } from "./dom.js";
import { choose, isChosen } from "./queue.js";

const METRES_PER_DEGREE = 111320;
const MARGIN_PX = 70;
const SMALLEST_SPAN_M = 60;
const DRIFT_SHOWN_S = 20;
const TRAIL_POINTS = 600;
const TRAIL_STEP_M = 2;
const ZOOM_STEP = 1.6;
const SIGNS = { confirm: "✓", reject: "✕" };

const chart = byId("chart");
const trails = new Map();
let origin = null;
let view = null;
let camera = { x: 0, y: 0, pxPerM: 1 };
let fitting = true;

/** Give metres east and south of the origin, which is how a screen's axes run. */
function metres([latitude, longitude]) {
  origin ??= [latitude, longitude];
  const eastDeg = ((longitude - origin[1] + 540) % 360) - 180;
  const x = eastDeg * METRES_PER_DEGREE * Math.cos((origin[0] * Math.PI) / 180);
  return [x, (origin[0] - latitude) * METRES_PER_DEGREE];
}

function onScreen([x, y], size) {
  return {
    x: (x - camera.x) * camera.pxPerM + size.width / 2,
    y: (y - camera.y) * camera.pxPerM + size.height / 2,
  };
}

export function drawMap(newView = view) {
  view = newView;
  if (view === null) return;
  const size = chart.getBoundingClientRect();
  const flying = view.drones.filter((drone) => drone.state?.position);
  flying.forEach(extendTrail);
  const points = [
    ...flying.map((drone) => metres(drone.state.position)),
    ...view.marks.map((mark) => metres(mark.place.position)),
  ];
  byId("no-position").hidden = points.length > 0;
  byId("scale").hidden = points.length === 0;
  setAttributes(byId("fit"), { "aria-pressed": fitting });
  if (fitting && points.length > 0) fit(points, size);

  const { x, y } = onScreen([0, 0], size);
  setAttributes(byId("ground"), { transform: `translate(${x} ${y}) scale(${camera.pxPerM})` });
  drawList(byId("trails"), "trail-template", [...trails], ([name]) => name, (svg, [, trail]) => {
    setAttributes(parts(svg).line, { points: trail.join(" ") });
  });
  // The most important come first, and must be painted last.
  drawList(byId("marks"), "mark-template", [...view.marks].reverse(), (mark) => mark.id, (svg, mark) =>
    drawMark(svg, mark, size),
  );
  drawList(byId("aircraft"), "aircraft-template", flying, (drone) => drone.name, (svg, drone) => {
    setAttributes(svg, onScreen(metres(drone.state.position), size));
    setText(parts(svg).name, drone.linked ? drone.name : `${drone.name} (lost)`);
    svg.classList.toggle("lost", !drone.linked);
  });
  drawScale();
}

function drawMark(svg, { id, kind, place }, size) {
  const { error, drift, label } = parts(svg);
  const lead = DRIFT_SHOWN_S * camera.pxPerM;
  const number = view.queue.findIndex((entry) => entry.reports[0].id === id) + 1;
  setAttributes(svg, { ...onScreen(metres(place.position), size), "data-tone": kind });
  setAttributes(error, { r: place.error_m * camera.pxPerM });
  setAttributes(drift, { x2: place.drift_east_mps * lead, y2: -place.drift_north_mps * lead });
  setText(label, SIGNS[kind] ?? String(number || ""));
  svg.classList.toggle("chosen", isChosen(id));
  svg.onclick = () => choose(id);
}

function extendTrail({ name, state }) {
  const trail = trails.get(name) ?? [];
  const [here, last] = [metres(state.position), trail.at(-1)];
  if (last && Math.hypot(here[0] - last[0], here[1] - last[1]) < TRAIL_STEP_M) return;
  trails.set(name, [...trail.slice(-TRAIL_POINTS), here]);
}

function fit(points, size) {
  const [across, down] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return { middle: (least + most) / 2, span: Math.max(most - least, SMALLEST_SPAN_M) };
  });
  const room = (px) => Math.max(px - 2 * MARGIN_PX, MARGIN_PX);
  const pxPerM = Math.min(room(size.width) / across.span, room(size.height) / down.span);
  camera = { x: across.middle, y: down.middle, pxPerM };
}

function drawScale() {
  const mostM = 120 / camera.pxPerM;
  const power = 10 ** Math.floor(Math.log10(mostM));
  const lengthM = power * [5, 2, 1].find((digit) => digit * power <= mostM);
  byId("scale").style.width = `${lengthM * camera.pxPerM}px`;
  setText(byId("scale"), `${lengthM < 1000 ? `${lengthM} m` : `${lengthM / 1000} km`} · N↑`);
}

function move({ dx = 0, dy = 0, zoom = 1 }) {
  const { x, y, pxPerM } = camera;
  camera = { x: x - dx / pxPerM, y: y - dy / pxPerM, pxPerM: Math.min(pxPerM * zoom, 50) };
  fitting = false;
  drawMap();
}

let grip = null;
chart.onpointerdown = (event) => (grip = event);
chart.onpointermove = (event) => {
  if (!event.buttons || event.pointerId !== grip?.pointerId) return;
  move({ dx: event.clientX - grip.clientX, dy: event.clientY - grip.clientY });
  grip = event;
};
chart.onwheel = (event) => {
  event.preventDefault();
  move({ zoom: 2 ** (-event.deltaY / 400) });
};
byId("zoom-in").onclick = () => move({ zoom: ZOOM_STEP });
byId("zoom-out").onclick = () => move({ zoom: 1 / ZOOM_STEP });
byId("fit").onclick = () => {
  fitting = true;
  drawMap();
};
