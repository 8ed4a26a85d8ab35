// This page's last answer: what became of it, and the way to undo it.

import { byId, setAttributes, setText } from "./dom.js";
import { newAction, send } from "./station.js";
import * as words from "./words.js";

const NEWS_SHOWN_MS = 8000;
const FAILURES = ["refused", "dropped"];

let last = null;
let news = null;
let answers = [];

/** Say something in place of the last answer's progress, for a while. */
export function tell(text, tone = "high") {
  news = { text, tone, at: performance.now() };
  draw();
}

/** Give an answer, and say whether it was taken. `goBack` is called if it is undone. */
export async function answer(subject, fields, goBack) {
  const { verdict } = fields;
  const before = last;
  const press = { action: newAction(), verdict, subject, goBack, state: "sending" };
  [last, news] = [press, null];
  draw();
  const lasting = verdict !== "release" && verdict !== "more_imagery";
  const receipt = await send("answer", { action: press.action, ...fields }, { lasting });
  press.state = receipt.accepted ? "given" : "refused";
  if (!receipt.accepted) {
    // Undo must not reach past a refused press to another card. A second Release is the first.
    if (last === press)
      last = before?.subject === subject && before.state !== "refused" ? before : null;
    tell(receipt.message);
  }
  draw();
  return receipt.accepted;
}

export function drawAnswers(newest) {
  // An earlier answer can fail after a later one was given, and must still be noticed.
  const before = new Map(answers.map(({ id, status }) => [id, status]));
  answers = newest;
  for (const each of answers) {
    const failed = FAILURES.includes(each.status) && before.has(each.id);
    if (failed && before.get(each.id) !== each.status)
      tell(`${each.subject}: ${words.delivery(each)}`);
  }
  draw();
}

function draw() {
  if (news && performance.now() - news.at > NEWS_SHOWN_MS) news = null;
  const own = answers.filter(({ action }) => action === last?.action);
  const progress = last?.state === "sending" ? ["Sending…"] : own.map(words.delivery);
  const text = last ? [words.answered(last), ...progress].join(" ") : "No answer given yet.";
  const failed = own.some(({ status }) => FAILURES.includes(status));
  setText(byId("last-text"), news?.text ?? text);
  setAttributes(byId("last"), { "data-tone": news?.tone ?? (failed ? "high" : null) });
  const sent = own.some(({ status }) => status !== "held");
  const final = last?.verdict === "more_imagery" || (sent && last.verdict === "release");
  byId("undo").hidden = last === null || final;
}

byId("undo").onclick = async () => {
  const press = last;
  last = null;
  draw();
  const { accepted, message } = await send("undo", { action: press.action }, { lasting: true });
  tell(`${press.subject}: ${message}`, accepted ? "low" : "high");
  press.goBack?.();
};
