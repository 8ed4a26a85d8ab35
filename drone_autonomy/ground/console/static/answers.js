// What became of the last answer, the way to undo it, and the log.

import { byId, drawList, setAttributes, setText } from "./dom.js";
import { send } from "./station.js";
import * as words from "./words.js";

const REFUSAL_SHOWN_MS = 6000;
const TONES = { accepted: "confirm", refused: "high", dropped: "high" };

let refusal = null;
let failed = null;
let statuses = new Map();

addEventListener("receipt", ({ detail }) => {
  refusal = detail.accepted ? null : { text: detail.message, at: performance.now() };
});

export function drawAnswers({ answers, changes }) {
  noteFailures(answers);
  const [last] = answers;
  const trouble = [refusal, failed].find((t) => t && performance.now() - t.at < REFUSAL_SHOWN_MS);
  const sameAction = answers.filter((answer) => answer.action === last.action);
  const progress = sameAction.map(words.progress).join(" · ") || "No answer given yet.";
  setText(byId("last-text"), trouble?.text ?? progress);
  setAttributes(byId("last"), {
    "data-tone": trouble ? "high" : (TONES[last?.status] ?? "reject"),
  });

  // An answer that waits for a link can be undone for as long as it waits.
  const undoable = last !== undefined && sameAction.every((answer) => answer.status === "held");
  byId("undo").hidden = byId("undo").disabled = !undoable;
  if (undoable) {
    setText(byId("undo-left"), last.undo_left_s > 0 ? `(${Math.ceil(last.undo_left_s)})` : "");
    byId("undo").onclick = () => send("undo", { action: last.action });
  }
  if (byId("log").open) drawLog(answers, changes);
}

/** An earlier answer can fail after a later one was given, and must still be noticed. */
function noteFailures(answers) {
  for (const answer of answers) {
    const before = statuses.get(answer.id);
    if (before && before !== answer.status && TONES[answer.status] === "high") {
      failed = { text: words.progress(answer), at: performance.now() };
    }
  }
  statuses = new Map(answers.map(({ id, status }) => [id, status]));
}

function drawLog(answers, changes) {
  const lines = [
    ...changes,
    ...answers.map((answer) => ({ ...answer, text: words.progress(answer) })),
  ];
  lines.sort((one, other) => one.age_s - other.age_s);
  drawList(
    byId("lines"),
    "line-template",
    lines,
    (_, index) => index,
    (item, line) => {
      const fields = [`${words.duration(line.age_s)} ago`, line.operator, line.text, line.note];
      setText(item, fields.filter(Boolean).join(" · "));
    },
  );
}

byId("open-log").onclick = () => byId("log").showModal();
