// A tile for each drone, and the dialog with its enlarged video and its orders.

import { answer } from "./answers.js";
import { byId, drawList, parts, setAttributes, setText } from "./dom.js";
import { send } from "./station.js";
import * as words from "./words.js";

const OLD_PICTURE_S = 4;

const dialog = byId("drone");
const details = parts(dialog);
let opened = null;

export function drawDrones(drones) {
  drawList(byId("drones"), "drone-template", drones, (drone) => drone.name, drawTile);
  const shown = dialog.open && drones.find((drone) => drone.name === opened);
  if (shown) drawDialog(shown);
}

function drawTile(tile, drone) {
  const { open, name, mode, level, reason, warnings, release } = parts(tile);
  const [trust, tone] = reliability(drone);
  tile.classList.toggle("lost", !drone.linked);
  drawVideo(parts(tile), drone);
  setText(name, [drone.name, ...standingOrders(drone)].join(" · "));
  setText(mode, drone.linked ? modeOf(drone) : "LINK LOST");
  setText(level, trust);
  setAttributes(level, { "data-tone": tone });
  setText(reason, reasons(drone));
  setText(warnings, words.sentences(drone.warnings));
  open.onclick = () => openDialog(drone);
  release.hidden = !drone.releasable;
  release.onclick = () =>
    answer(drone.target.name, { verdict: "release", seen: drone.target.seen });
}

function drawVideo({ picture, veil }, drone) {
  setAttributes(picture, { src: drone.picture && `api/video?${drone.picture}` });
  const old =
    drone.picture_age_s > OLD_PICTURE_S ? `${words.duration(drone.picture_age_s)} old` : "";
  setText(veil, drone.picture ? old : "No picture");
}

function modeOf({ state, target }) {
  const whom = state.mode === "tracking" && target ? ` ${target.name}` : "";
  return `${words.MODES[state.mode]}${whom}${state.provisional ? ", unconfirmed" : ""}`;
}

function reliability({ linked, silent_s, state }) {
  if (!linked) return [state ? `Silent for ${words.duration(silent_s)}` : "Not heard yet", "high"];
  if (state.loss_of_reliability) return ["Cannot see well", "high"];
  return state.level === "confident" ? ["Sees well", "confirmed"] : ["Sees fairly well", "low"];
}

function reasons(drone) {
  if (!drone.state) return "";
  return drone.linked ? words.sentences(drone.state.reasons) : `Last heard: ${modeOf(drone)}`;
}

/** Name the orders in force, and own up to any that the drone has not taken up. */
function standingOrders({ orders, state }) {
  const threshold = orders.detect_threshold;
  const named = [orders.always_ask && "always asks", threshold !== null && `from ${threshold}`];
  const taken =
    (!orders.always_ask || state?.always_ask) &&
    (threshold === null || Math.abs(threshold - state?.detect_threshold) < 1e-3);
  return [!taken && "NOT APPLIED", ...named].filter(Boolean);
}

function openDialog(drone) {
  opened = drone.name;
  details.threshold.value = drone.orders.detect_threshold ?? "";
  setText(details.receipt, "");
  drawDialog(drone);
  dialog.showModal();
}

function drawDialog(drone) {
  const { authority, orders, state } = drone;
  setText(details.name, [drone.name, ...standingOrders(drone)].join(" · "));
  drawVideo(details, drone);
  setText(
    details.reasons,
    words.sentences([reliability(drone)[0], reasons(drone), ...drone.warnings]),
  );
  setAttributes(details.ask, { "aria-pressed": orders.always_ask });
  details.threshold.placeholder = words.share(state?.detect_threshold);
  details.flight.hidden = !drone.commandable;
  setText(details.authority, words.authority(drone));
  details.enable.disabled = !(drone.linked && authority?.manual) || drone.disabling;
}

/** Each control sends only its own order, so that none can undo another operator's. */
async function order(path, fields, options) {
  const { message } = await send(path, { drone: opened, ...fields }, options);
  setText(details.receipt, message);
}

details.ask.onclick = () => order("orders", { always_ask: details.ask.ariaPressed !== "true" });
details.orders.onsubmit = (event) => {
  event.preventDefault();
  order("orders", { detect_threshold: details.threshold.value.trim().replace(",", ".") || null });
};
details.disable.onclick = () => order("flight", { enable: false }, { lasting: true });
details.enable.onclick = () =>
  confirm(`Let ${opened} command its autopilot?`) && order("flight", { enable: true });
