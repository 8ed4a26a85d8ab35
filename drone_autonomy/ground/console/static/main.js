// Draws each view that the ground station gives, and binds the keys.

import { drawAnswers } from "./answers.js";
import { drawDescription } from "./description.js";
import { byId, drawList, setAttributes, setText } from "./dom.js";
import { drawDrones } from "./drones.js";
import { drawMap } from "./map.js";
import { drawQueue, step } from "./queue.js";
import { alarm } from "./sound.js";
import { send, watch } from "./station.js";
import { refreshSurvey } from "./survey.js";
import { count } from "./words.js";

/** The map costs the most to draw, so in a rush of alerts it lets the queue go first. */
const MAP_EVERY_MS = 750;
const KEYS = {
  c: () => byId("confirm").click(),
  r: () => byId("reject").click(),
  m: () => byId("more_imagery").click(),
  u: () => byId("undo").click(),
  arrowup: () => step(-1),
  arrowdown: () => step(1),
};

let mappedAt = -Infinity;

function draw(view) {
  const lost = view.drones.filter((drone) => !drone.linked).map((drone) => drone.name);
  const urgent = view.queue.filter((entry) => entry.priority === "high").map((entry) => entry.id);
  drawBanner(view.fault && `A restart would lose answers: ${view.fault}`, false);
  drawSummary(view, lost);
  drawConditions(view.conditions);
  drawDescription(view.description);
  drawQueue(view.queue);
  const unlisted = view.waiting - view.queue.length;
  byId("more").hidden = unlisted === 0;
  setText(byId("more"), `and ${unlisted} more`);
  drawAnswers(view);
  drawDrones(view.drones);
  if (performance.now() - mappedAt > MAP_EVERY_MS) {
    mappedAt = performance.now();
    drawMap(view);
    refreshSurvey(view.survey);
  }
  alarm([...urgent, ...lost], urgent.length > 0);
}

function drawOffline(refusal) {
  drawBanner(refusal || "No contact with the ground station. What you see is out of date.", true);
  alarm(["offline"], true);
}

function drawBanner(text, offline) {
  setText(byId("banner"), text);
  byId("banner").hidden = !text;
  document.body.classList.toggle("offline", offline);
  document.querySelector("main").inert = offline;
}

function drawSummary({ waiting, deferred, drones }, lost) {
  const figures = [
    count(waiting, "alert"),
    deferred > 0 && `${deferred} over budget`,
    count(drones.length, "drone"),
    lost.length > 0 && (lost.length === 1 ? `${lost[0]} lost` : `${lost.length} links lost`),
  ];
  setText(byId("summary"), figures.filter(Boolean).join(" · "));
  document.title = `${waiting > 0 ? `(${waiting}) ` : ""}Search console`;
}

function drawConditions(conditions) {
  const names = Object.keys(conditions);
  drawList(
    byId("conditions"),
    "button-template",
    names,
    (name) => name,
    (button, name) => {
      setText(button, name.replace("_", " "));
      setAttributes(button, { "aria-pressed": conditions[name], title: "Tell every drone" });
      const toggled = names.filter((other) => conditions[other] !== (other === name));
      button.onclick = () => send("conditions", { conditions: toggled });
    },
  );
}

addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]")) return;
  if (event.target.matches("input")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
    return;
  }
  const act = KEYS[event.key.toLowerCase()];
  const offline = document.body.classList.contains("offline");
  if (!act || offline || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});

byId("operator").value = localStorage.getItem("operator") ?? "";
byId("operator").oninput = ({ target }) => localStorage.setItem("operator", target.value);

watch(draw, drawOffline);
