// The one card that the buttons answer. Only this page's operator ever changes which it is.

import { answer, tell } from "./answers.js";
import { byId, copyText, drawList, parts, setAttributes, setText, showPane } from "./dom.js";
import { drawPictures, pictureReady } from "./pictures.js";
import { send, show, showing } from "./station.js";
import * as words from "./words.js";

/** The buttons rest when the card changes: past a double tap, or until news can have been seen. */
const REST_MS = { chosen: 250, news: 1000 };
const VERDICTS = ["confirm", "more_imagery", "flag", "reject"];

const shown = parts(byId("card"));
let card = null;
let drawnAs = "";
let byHand = false;
let busy = false;
let resting = null;
let hasDrones = false;
let changing = false;

/** Open a card, or with no id the first of the list. */
export function choose(id, { list = showing.list, reveal = true } = {}) {
  if (reveal) showPane("card");
  byHand = true;
  drawButtons();
  show({ card: id, list, page: "" });
}

export function step(way) {
  if (card === null) byId("entries").querySelector("button")?.click();
  else if (card[way] && !byHand) choose(card[way]);
}

export function drawCard({ card: newest, drones, counts }) {
  hasDrones = drones.length > 0;
  if (newest?.id !== card?.id) byId("note").value = "";
  card = newest;
  showing.card = card?.id ?? "";
  byId("nothing").hidden = card !== null;
  byId("card").hidden = card === null;
  setText(byId("nothing"), words.nothing(showing.list, counts, hasDrones));
  drawPictures(card);
  restIfChanged();
  if (card === null) return;

  setAttributes(byId("card"), { "data-tone": words.tone(card), "data-key": card.id });
  byId("card").classList.toggle("message", !card.is_sighting);
  const title = card.is_sighting ? [card.name, words.subject(card)] : [words.drones(card)];
  setText(shown.title, title.join(" · "));
  setText(shown.clock, words.urgency(card));
  setText(shown.standing, words.standing(card));
  setText(shown.reason, card.reason);
  setText(shown.matches, words.matches(card));
  setText(shown.position, card.position?.degrees ?? "No position");
  setText(shown.placed, words.placed(card));
  setText(shown.confirm, card.is_sighting ? "Confirm" : "Acknowledge");
  byId("copy").hidden = card.position === null;
  if (byId("details").open) drawDetails();
}

function restIfChanged() {
  // A picture is added, and not replaced, when it may show somebody else.
  const shows = card && [card.views, card.pictures.length];
  const gist = card && [card.id, card.priority, card.status, card.settled, shows];
  const changed = JSON.stringify(gist) !== drawnAs;
  if (changed) {
    [drawnAs, changing] = [JSON.stringify(gist), false];
    const [rest, ms] = [Symbol(), byHand ? REST_MS.chosen : REST_MS.news];
    const wake = () => {
      if (resting === rest) resting = null;
      drawButtons();
    };
    resting = rest;
    pictureReady().then(() => setTimeout(wake, ms));
  }
  byHand = false;
  drawButtons();
}

function drawButtons() {
  if (card === null) return;
  const locked = card.settled && !changing;
  [shown.verdicts.hidden, shown.settled.hidden] = [locked, !locked];
  byId("change").hidden = !card.is_sighting;
  byId("flag").hidden = byId("reject").hidden = !card.is_sighting;
  // It keeps its place while any drone flies, so that no button moves between cards.
  byId("more_imagery").hidden = !(card.is_sighting && hasDrones);
  for (const id of [...VERDICTS, "change"]) byId(id).disabled = busy || byHand || resting !== null;
  byId("more_imagery").disabled ||= !card.reports.some((report) => report.unanswered);
}

async function give(verdict) {
  const { id, name, views, settled, reports } = card;
  const { list } = showing;
  const seen = Object.fromEntries(reports.map((report) => [report.id, report.revision]));
  const fields = { verdict, views, seen, note: byId("note").value, changes_verdict: settled };
  const subject = card.is_sighting ? name : words.drones(card);
  const goesOn = verdict !== "more_imagery" && !settled;
  const following = card.following;
  busy = true;
  drawButtons();
  const accepted = await answer(subject, fields, () => choose(id, { list }));
  busy = false;
  if (accepted && showing.card === id) {
    byId("note").value = "";
    // A confirmed person stays on the screen, with their position, unless another awaits.
    const stays = verdict === "confirm" && card.is_sighting && !following;
    choose(goesOn && !stays ? (following ?? "") : id);
  }
  drawButtons();
}

function copy(element) {
  if (copyText(element)) tell(`Copied ${element.textContent}`, "confirmed");
  else tell("This browser will not copy. The position is selected: copy it by hand.");
}

function drawDetails() {
  const draw = (row, [name, value, copies]) => {
    setText(parts(row).name, name);
    setText(parts(row).value, value);
    parts(row).copy.hidden = !copies;
    parts(row).copy.onclick = () => copy(parts(row).value);
  };
  drawList(byId("facts"), "fact-template", words.details(card), ([name]) => name, draw);
  byId("separating").hidden = card.views.length < 2;
}

async function regroup(path, names) {
  byId("details").close();
  const { accepted, message } = await send(path, { names });
  tell(message, accepted ? "low" : "high");
}

for (const verdict of VERDICTS) byId(verdict).onclick = () => give(verdict);
byId("next").onclick = () => choose(card.following ?? "");
byId("copy").onclick = () => copy(shown.position);
byId("change").onclick = () => {
  changing = true;
  drawButtons();
};
byId("open-details").onclick = () => {
  drawDetails();
  byId("other").value = "";
  byId("details").showModal();
};
byId("separate").onclick = () => regroup("separate", [card.id]);
byId("merge").onsubmit = (event) => {
  event.preventDefault();
  regroup("merge", [card.id, byId("other").value.trim()]);
};
