// The map: north up, on a flat plane in metres about the first position heard. It needs no tiles.

import { byId, drawList, parts, setAttributes, setText } from "./dom.js";
import { choose, isChosen } from "./queue.js";

const EQUATOR_M_PER_DEGREE = 111319.5;
const ECCENTRICITY_SQUARED = 0.00669438;
const MARGIN_PX = 40;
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
let searchedBounds = [];

/** Give metres east and south of the origin, which is how a screen's axes run. */
function metres([latitude, longitude]) {
  origin ??= [latitude, longitude];
  const eastDeg = ((longitude - origin[1] + 540) % 360) - 180;
  const angle = (origin[0] * Math.PI) / 180;
  const bulge = 1 - ECCENTRICITY_SQUARED * Math.sin(angle) ** 2;
  const east = (eastDeg * Math.cos(angle)) / bulge ** 0.5;
  const south = ((origin[0] - latitude) * (1 - ECCENTRICITY_SQUARED)) / bulge ** 1.5;
  return [east * EQUATOR_M_PER_DEGREE, south * EQUATOR_M_PER_DEGREE];
}

/** Lay the search map under the marks. Its points are metres east and north of its own origin. */
export function drawSearched(survey) {
  const [x, y] = survey.origin ? metres(survey.origin) : [0, 0];
  setAttributes(byId("searched"), { transform: `translate(${x} ${y}) scale(1 -1)` });
  drawList(
    byId("searched"),
    "area-template",
    survey.areas,
    (_, index) => index,
    (svg, area) => {
      setAttributes(parts(svg).outline, {
        d: area.polygons
          .flat()
          .map((ring) => `M${ring.join(" ")}z`)
          .join(""),
        fill: area.colour,
        "fill-opacity": area.opacity,
        stroke: area.opacity ? null : area.colour,
      });
    },
  );
  const corners = survey.areas.flatMap((area) => area.polygons.flatMap(([rim]) => rim));
  searchedBounds = bounds(corners.map(([east, north]) => [x + east, y - north]));
}

/** Give the two opposite corners of the rectangle round some points, or none. */
function bounds(points) {
  const corner = (pick) => points.reduce(([x, y], point) => [pick(x, point[0]), pick(y, point[1])]);
  return points.length > 0 ? [corner(Math.min), corner(Math.max)] : [];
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
    ...searchedBounds,
    ...flying.map((drone) => metres(drone.state.position)),
    ...view.marks.map((mark) => metres(mark.place.position)),
  ].filter((point) => point.every(Number.isFinite));
  byId("no-position").hidden = points.length > 0;
  byId("scale").hidden = points.length === 0;
  setAttributes(byId("fit"), { "aria-pressed": fitting });
  if (fitting && points.length > 0) fit(points, size);

  const { x, y } = onScreen([0, 0], size);
  setAttributes(byId("ground"), { transform: `translate(${x} ${y}) scale(${camera.pxPerM})` });
  drawList(
    byId("trails"),
    "trail-template",
    [...trails],
    ([name]) => name,
    (svg, [, trail]) => {
      setAttributes(parts(svg).line, { points: trail.join(" ") });
    },
  );
  // The most important come first, and must be painted last.
  drawList(
    byId("marks"),
    "mark-template",
    [...view.marks].reverse(),
    (mark) => mark.id,
    (svg, mark) => drawMark(svg, mark, size),
  );
  drawList(
    byId("aircraft"),
    "aircraft-template",
    flying,
    (drone) => drone.name,
    (svg, drone) => {
      setAttributes(svg, onScreen(metres(drone.state.position), size));
      setText(parts(svg).name, drone.linked ? drone.name : `${drone.name} (lost)`);
      svg.classList.toggle("lost", !drone.linked);
    },
  );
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
  const [[west, north], [east, south]] = bounds(points);
  const scale = (px, spanM) =>
    Math.max(px - 2 * MARGIN_PX, MARGIN_PX) / Math.max(spanM, SMALLEST_SPAN_M);
  const pxPerM = Math.min(scale(size.width, east - west), scale(size.height, south - north));
  camera = { x: (west + east) / 2, y: (north + south) / 2, pxPerM };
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
