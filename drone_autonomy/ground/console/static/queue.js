// The queue, and the one alert that the buttons answer.

import { byId, drawList, parts, setAttributes, setText } from "./dom.js";
import { newAction, send } from "./station.js";
import * as words from "./words.js";

/** The buttons rest this long when the alert changes, so that a tap never lands on the wrong one. */
const SETTLE_MS = 600;
/** An alert that was picked by hand is not displaced by a more urgent one for this long. */
const KEEP_CHOICE_MS = 15000;
const VERDICTS = ["confirm", "more_imagery", "reject"];
const RANK = { high: 0, notice: 1, low: 2 };

const card = parts(byId("alert"));
let queue = [];
let chosen = null;
let chosenAt = -Infinity;
let shownAs = "";
let settling = null;
let busy = false;
let pickedView = null;
let viewCount = 0;

const rank = (entry) => 2 * RANK[entry.priority] + (entry.is_sighting ? 0 : 1);
const holds = (entry, id) => entry.reports.some((report) => report.id === id);
const picture = (part, query) => query && `api/picture/${part}?${query}`;

export const isChosen = (id) => chosen !== null && holds(chosen, id);

export function choose(id) {
  const entry = queue.find((entry) => holds(entry, id));
  if (!entry) return;
  [chosen, chosenAt] = [entry, performance.now()];
  drawQueue(queue);
  byId("entries").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
}

export function step(by) {
  const next = queue[queue.indexOf(chosen) + by];
  if (next) choose(next.id);
}

export function drawQueue(entries) {
  queue = entries;
  const kept = queue.find((entry) => chosen?.reports.some(({ id }) => holds(entry, id)));
  if (!kept) chosenAt = -Infinity;
  const engaged = performance.now() - chosenAt < KEEP_CHOICE_MS || byId("note").value !== "";
  const outranked = kept && rank(queue[0]) < rank(kept);
  chosen = kept && (engaged || !outranked) ? kept : (queue[0] ?? null);
  if (chosen !== kept) [byId("note").value, pickedView] = ["", null];

  drawList(byId("entries"), "entry-template", queue, (entry) => entry.id, drawEntry);
  byId("nothing").hidden = chosen !== null;
  byId("alert").hidden = chosen === null;
  settleIfChanged();
  if (chosen) drawCard(chosen);
}

function drawEntry(item, entry, index) {
  const { crop, title, matches, who, clock } = parts(item);
  const button = item.firstElementChild;
  const query = entry.reports[0].pictures.at(-1);
  setAttributes(button, { "data-tone": entry.priority, "aria-current": entry === chosen });
  setAttributes(crop, { src: picture("crop", query), hidden: query ? null : "" });
  setText(title, `${index + 1}. ${entry.is_sighting ? words.subject(entry) : entry.reason}`);
  setText(matches, entry.matches.join(", "));
  setText(who, words.drones(entry));
  const lead = entry.is_sighting ? words.share(entry.score) : words.priority(entry);
  setText(clock, `${lead} · ${words.clock(entry)}`);
  button.onclick = () => choose(entry.id);
}

function drawCard(entry) {
  setAttributes(byId("alert"), { "data-tone": entry.priority, "data-key": entry.id });
  byId("alert").classList.toggle("message", !entry.is_sighting);
  const title = [
    words.priority(entry),
    entry.is_sighting && words.subject(entry),
    words.drones(entry),
  ];
  setText(card.title, title.filter(Boolean).join(" · "));
  setText(card.clock, words.clock(entry));
  setText(card.reason, entry.reason);
  setText(card.matches, words.matches(entry));
  setText(card.standing, words.standing(entry));
  setText(card.score, words.share(entry.score));
  setText(card.uncertainty, words.share(entry.uncertainty));
  setText(card.rule, entry.rule);
  setText(card.drift, `Position${words.drift(entry.place)}`);
  setText(card.position, words.position(entry.place));
  setText(card.confirm, entry.is_sighting ? "Confirm" : "Acknowledge");
  card.separate.hidden = entry.reports.length < 2;
  drawViews(entry);
}

/** Show the newest view, or the one that was picked, until another arrives. */
function drawViews(entry) {
  const views = entry.reports.flatMap(({ drone, pictures }) =>
    pictures.map((query) => ({ drone, query })).reverse(),
  );
  if (views.length !== viewCount) pickedView = null;
  viewCount = views.length;
  const shown = views[pickedView ?? 0];
  setAttributes(card.crop, { src: picture("crop", shown?.query) });
  setAttributes(card.context, { src: picture("context", shown?.query) });
  card.views.hidden = views.length < 2;
  drawList(
    card.views,
    "view-template",
    views,
    (_, index) => index,
    (button, view, index) => {
      setAttributes(button, { "aria-pressed": view === shown });
      setAttributes(parts(button).crop, { src: picture("crop", view.query) });
      setText(parts(button).drone, view.drone);
      button.onclick = () => {
        pickedView = index;
        drawViews(chosen);
      };
    },
  );
}

function settleIfChanged() {
  const now = JSON.stringify(
    chosen && [chosen.priority, chosen.reports.map(({ id }) => id).sort()],
  );
  if (now !== shownAs) {
    shownAs = now;
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = null;
      drawButtons();
    }, SETTLE_MS);
  }
  drawButtons();
}

function drawButtons() {
  for (const verdict of VERDICTS) {
    const applies = chosen !== null && (chosen.is_sighting || verdict === "confirm");
    byId(verdict).disabled = !applies || busy || settling !== null;
  }
}

async function answer(verdict) {
  const unanswered = chosen.reports.filter((report) => report.unanswered);
  const seen = Object.fromEntries(unanswered.map(({ id, revision }) => [id, revision]));
  busy = true;
  drawButtons();
  const note = byId("note").value;
  if (await send("answer", { action: newAction(), verdict, seen, note })) byId("note").value = "";
  busy = false;
  drawButtons();
}

for (const verdict of VERDICTS) byId(verdict).onclick = () => answer(verdict);
card.separate.onclick = () => send("separate", { reports: chosen.reports.map(({ id }) => id) });
