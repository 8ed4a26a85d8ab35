// A tile for each drone, and the dialog that changes its autonomy.

import { byId, drawList, parts, setAttributes, setText } from "./dom.js";
import { newAction, send } from "./station.js";
import * as words from "./words.js";

const OLD_PICTURE_S = 4;

const dialog = byId("orders");
const form = dialog.querySelector("form");
const details = parts(dialog);
let opened = null;

const video = (drone) => drone.picture && `api/video?${drone.picture}`;

export function drawDrones(drones) {
  drawList(byId("drones"), "drone-template", drones, (drone) => drone.name, drawTile);
  const shown = dialog.open && drones.find((drone) => drone.name === opened);
  if (shown) drawDialog(shown);
}

function drawTile(tile, drone) {
  const { open, picture, veil, name, mode, level, reason, release } = parts(tile);
  const [trust, tone] = reliability(drone);
  tile.classList.toggle("lost", !drone.linked);
  setAttributes(picture, { src: video(drone) });
  setText(veil, pictureCaveat(drone));
  setText(name, [drone.name, ...standingOrders(drone)].join(" · "));
  setText(mode, drone.linked ? modeOf(drone.state) : "LINK LOST");
  setText(level, trust);
  setAttributes(level, { "data-tone": tone });
  setText(reason, reasons(drone));
  open.onclick = () => openDialog(drone);
  release.hidden = !(drone.releasable && drone.target);
  release.onclick = () =>
    send("answer", { action: newAction(), verdict: "release", seen: drone.target });
}

function modeOf({ mode, provisional }) {
  return `${words.MODES[mode]}${provisional ? " (provisional)" : ""}`;
}

function reliability({ linked, silent_s, state }) {
  if (!linked) return [state ? `Silent for ${words.duration(silent_s)}` : "Not heard yet", "high"];
  if (state.loss_of_reliability) return ["Vision unreliable", "high"];
  return state.level === "confident" ? ["Confident", "confirm"] : ["Uncertain", "low"];
}

function reasons({ linked, state }) {
  if (!state) return "";
  return linked ? state.reasons.join("; ") : `Last heard: ${modeOf(state).toLowerCase()}`;
}

function pictureCaveat({ picture, picture_age_s }) {
  if (!picture) return "No picture";
  return picture_age_s > OLD_PICTURE_S ? `${words.duration(picture_age_s)} old` : "";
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
  form.always_ask.checked = drone.orders.always_ask;
  form.threshold.value = drone.orders.detect_threshold ?? "";
  drawDialog(drone);
  dialog.showModal();
}

function drawDialog(drone) {
  setText(details.name, drone.name);
  setAttributes(details.picture, { src: video(drone), hidden: pictureCaveat(drone) ? "" : null });
  setText(details.reasons, [reliability(drone)[0], reasons(drone)].filter(Boolean).join(": "));
  form.threshold.placeholder = words.share(drone.state?.detect_threshold);
  details.flight.hidden = drone.authority === null;
  if (drone.authority === null) return;
  const { manual, reason } = drone.authority;
  setText(details.authority, manual ? `Not commanding: ${reason}` : "Commanding the autopilot.");
  setText(details.enable, manual ? "Enable flight" : "Disable flight");
  details.enable.onclick = () => {
    if (manual && !confirm(`Let ${drone.name} command its autopilot?`)) return;
    send("flight", { drone: drone.name, enable: manual });
  };
}

form.onsubmit = ({ submitter }) => {
  if (submitter.value !== "apply") return;
  send("orders", {
    drone: opened,
    always_ask: form.always_ask.checked,
    detect_threshold: form.threshold.value === "" ? null : form.threshold.valueAsNumber,
  });
};
