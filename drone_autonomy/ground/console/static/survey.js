// What was really searched: the map's colours, the ground to fly again, and the exports.

import { byId, drawList, setAttributes, setText } from "./dom.js";
import { drawSearched } from "./map.js";
import { request } from "./station.js";

let survey = null;
let version = null;

export async function refreshSurvey(newest) {
  if (newest === version) return;
  version = newest;
  try {
    survey = await request("survey");
  } catch {
    version = null;
    return;
  }
  const share = 100 / survey.scale.length;
  const stops = survey.scale.map((colour, i) => `${colour} ${i * share}% ${(i + 1) * share}%`);
  byId("bands").style.background = `linear-gradient(to right, ${stops})`;
  drawSearched(survey);
  if (byId("survey").open) drawDialog();
}

function drawDialog() {
  setAttributes(byId("sheet"), { src: `api/survey.svg?at=${Date.now()}`, alt: survey.caveat });
  const gaps = survey.areas.filter((area) => area.properties.kind === "gap");
  drawList(
    byId("gaps"),
    "line-template",
    gaps,
    (_, index) => index,
    (item, gap) => {
      setText(item, gap.title);
    },
  );
  const files = Object.entries(survey.exports);
  drawList(
    byId("exports"),
    "button-template",
    files,
    ([name]) => name,
    (button, [name, title]) => {
      setText(button, title);
      button.onclick = () => download(name);
    },
  );
}

async function download(name) {
  const response = await fetch(`api/export/${name}`);
  setText(byId("export-status"), response.ok ? "" : (await response.json()).detail);
  if (!response.ok) return;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

byId("open-survey").onclick = () => {
  if (survey === null) return;
  drawDialog();
  byId("survey").showModal();
};
