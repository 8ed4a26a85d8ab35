// Draws each view that the ground station gives, and binds the keys.

import { drawAnswers } from "./answers.js";
import { choose, drawCard, step } from "./card.js";
import { byId, setText, showPane } from "./dom.js";
import { drawDrones } from "./drones.js";
import { drawFinds } from "./list.js";
import { drawMap } from "./map.js";
import { stepPicture, zoomOriginal } from "./pictures.js";
import { alarm } from "./sound.js";
import { watch } from "./station.js";
import { drawTools } from "./tools.js";
import * as words from "./words.js";

/** A key does nothing that its button, as it stands on the screen, would not. */
const press = (id) => () => byId(id).offsetParent && byId(id).click();
const KEYS = {
  c: press("confirm"),
  m: press("more_imagery"),
  f: press("flag"),
  r: press("reject"),
  x: press("change"),
  n: press("next"),
  u: press("undo"),
  p: press("copy"),
  z: press("whole"),
  " ": press("urgent"),
  escape: () => showPane("card"),
};
const REPEATING_KEYS = {
  arrowup: () => step("previous"),
  arrowdown: () => step("next"),
  arrowleft: ({ shiftKey }) => stepPicture(-1, shiftKey),
  arrowright: ({ shiftKey }) => stepPicture(1, shiftKey),
  "+": () => zoomOriginal(1),
  "=": () => zoomOriginal(1),
  "-": () => zoomOriginal(-1),
};

let first = null;

function draw(view) {
  // A page left open must not carry one search's card, map or Undo into the next.
  first ??= view;
  if (view.search.id !== first.search.id) return location.reload();
  const lost = view.drones.filter((drone) => drone.state && !drone.linked).map(({ name }) => name);
  drawBanner(troubles(view), false);
  drawCard(view);
  drawSummary(view, lost);
  drawFinds(view);
  drawAnswers(view.answers);
  drawDrones(view.drones);
  const deaf = view.drones.length === 0 && view.radio_fault;
  setText(byId("radio-fault"), deaf ? `No drone can call: ${view.radio_fault}` : "");
  drawTools(view);
  drawMap(view);
  const news = view.alarms === first.alarms ? [] : [view.alarms];
  alarm([...lost, ...news], view.urgent !== null);
}

function troubles({ fault, radio_fault, drones }) {
  if (fault) return `Not saved, so a restart would lose it: ${fault}`;
  return radio_fault && drones.length > 0 ? `No drone can call: ${radio_fault}` : "";
}

function drawOffline(refusal) {
  drawBanner(refusal || "No contact with the ground station. What you see is out of date.", true);
  alarm(["offline"], true);
}

function drawBanner(text, offline) {
  setText(byId("banner"), text);
  document.body.classList.toggle("offline", offline);
  document.querySelector("main").inert = offline;
}

function drawSummary({ search, waiting, drones, urgent, card }, lost) {
  const figures = [
    `Search ${search.name}`,
    `${waiting.toLocaleString("en")} to answer`,
    lost.length > 0
      ? `no link to ${lost.join(", ")}`
      : drones.length > 0 && words.count(drones.length, "drone"),
  ];
  setText(byId("summary"), figures.filter(Boolean).join(" · "));
  document.title = `${waiting > 0 ? `(${waiting}) ` : ""}Search console`;
  // The most urgent card is offered here, and never put in place of the one on the screen.
  byId("urgent").hidden = !urgent || (urgent.id === card?.id && byId("card").offsetParent !== null);
  if (!urgent) return;
  const name = urgent.is_sighting ? urgent.name : words.drones(urgent);
  setText(byId("urgent-text"), `Urgent: ${name} · ${words.clock(urgent)}`);
  byId("urgent").onclick = () => choose(urgent.id, { list: "open" });
}

addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]")) return;
  if (event.target.matches("input")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  const key = event.key.toLowerCase();
  const offline = document.body.classList.contains("offline");
  if (!(key in KEYS || key in REPEATING_KEYS) || offline) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (key === " ") document.activeElement.blur(); // or it would press the last button again
  (REPEATING_KEYS[key] ?? (event.repeat ? null : KEYS[key]))?.(event);
});

for (const button of byId("panes").children) button.onclick = () => showPane(button.value);
showPane("card");
watch(draw, drawOffline);
