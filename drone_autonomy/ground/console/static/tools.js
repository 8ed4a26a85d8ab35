// What concerns the whole search: the missing person's clothes, the weather, the files and the log.

import { tell } from "./answers.js";
import { byId, drawLines, drawList, parts, setAttributes, setText } from "./dom.js";
import { request, send } from "./station.js";
import * as words from "./words.js";

const clothes = parts(byId("description"));
let description = { text: "", reading: "" };
let loggedVersion = null;
/** Taps on conditions that the station has not answered yet. */
const tapped = new Map();

export function drawTools(view) {
  description = view.description;
  const described = { "aria-pressed": description.reading !== "", title: description.reading };
  setAttributes(byId("open-description"), described);
  drawConditions(Object.entries(view.conditions));
  if (byId("log").open && view.version !== loggedVersion) drawLog();
  loggedVersion = view.version;
}

function drawConditions(conditions) {
  const held = conditions
    .filter(([, leftS]) => leftS !== null)
    .map(([name]) => words.condition(name));
  setText(
    byId("open-conditions"),
    held.length > 1 ? `${held[0]} +${held.length - 1}` : (held[0] ?? "Weather"),
  );
  setAttributes(byId("open-conditions"), { "aria-pressed": held.length > 0 });
  const draw = (button, [name, leftS]) => {
    const lapse = leftS === null ? "" : `, for ${words.duration(leftS)} more`;
    setText(button, `${words.condition(name)}${lapse}`);
    setAttributes(button, { "aria-pressed": tapped.get(name)?.holds ?? leftS !== null });
    button.onclick = () => report(button, name);
  };
  drawList(byId("condition-buttons"), "button-template", conditions, ([name]) => name, draw);
}

async function report(button, condition) {
  const tap = { condition, holds: button.getAttribute("aria-pressed") !== "true" };
  tapped.set(condition, tap);
  setAttributes(button, { "aria-pressed": tap.holds });
  const { accepted, message } = await send("conditions", tap, { lasting: true });
  if (tapped.get(condition) === tap) tapped.delete(condition);
  if (!accepted) tell(message);
}

async function drawLog() {
  const lines = await request("log");
  drawLines(
    byId("lines"),
    lines.map((line) => [line.time, line.operator, line.text].filter(Boolean).join(" · ")),
  );
}

export function drawGaps({ features, caveat }) {
  const listed = ["segment", "gap"].flatMap((kind) =>
    features.filter((each) => each.properties.kind === kind),
  );
  drawLines(byId("gaps"), [...new Set(listed.map(({ properties }) => properties.title))]);
  setText(byId("caveat"), caveat);
}

async function drawFiles() {
  const exports = await request("exports");
  const draw = (button, { name, title, note }) => {
    setText(button, title);
    button.onclick = () => download(name, note);
  };
  drawList(byId("exports"), "button-template", exports, ({ name }) => name, draw);
}

async function download(name, note) {
  setText(byId("export-status"), `Making ${name}…`);
  const response = await fetch(`api/export/${name}`);
  setText(byId("export-status"), response.ok ? note : (await response.json()).detail);
  if (!response.ok) return;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

// It stays open if words were refused or left out, so that the operator can mend them.
clothes.form.onsubmit = async (event) => {
  event.preventDefault();
  const { message } = await send("description", { text: clothes.text.value });
  setText(clothes.reading, message);
  if (message === "") byId("description").close();
};
byId("open-description").onclick = () => {
  clothes.text.value = description.text;
  setText(clothes.reading, description.reading);
  byId("description").showModal();
  clothes.text.focus();
};
byId("open-conditions").onclick = () => byId("conditions").showModal();
byId("open-files").onclick = () => {
  byId("files").showModal();
  drawFiles();
};
byId("open-log").onclick = () => {
  byId("log").showModal();
  drawLog();
};
byId("operator").value = localStorage.getItem("operator") ?? "";
byId("operator").oninput = ({ target }) => localStorage.setItem("operator", target.value);
