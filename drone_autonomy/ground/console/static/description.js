// What the missing person wears.

import { byId, parts, setAttributes, setText } from "./dom.js";
import { send } from "./station.js";

const dialog = byId("description");
const { text, reading } = parts(dialog);
let current = { text: "", reading: "" };

export function drawDescription(description) {
  current = description;
  setText(byId("describe"), description.reading || "Describe the missing person");
  setAttributes(byId("describe"), {
    "aria-pressed": description.reading !== "",
    title: description.reading,
  });
}

byId("describe").onclick = () => {
  text.value = current.text;
  setText(reading, current.reading);
  dialog.showModal();
  text.select();
};

addEventListener("receipt", ({ detail }) => dialog.open && setText(reading, detail.message));

// It stays open if words were refused or left out, so that the operator can mend them.
dialog.firstElementChild.onsubmit = async (event) => {
  if (event.submitter.value !== "apply") return;
  event.preventDefault();
  const accepted = await send("description", { text: text.value });
  if (accepted && reading.textContent === "") dialog.close();
};
