// Values in a searcher's words.

export const LISTS = {
  open: "To answer",
  flagged: "Flagged",
  confirmed: "Confirmed",
  rejected: "Rejected",
};
export const MODES = {
  searching: "Searching",
  awaiting_operator: "Waiting for you",
  gathering_imagery: "Getting pictures",
  tracking: "Following",
  reacquiring: "Lost them, looking",
  manual: "Pilot flies",
};

const DOINGS = {
  awaiting_operator: "is waiting for you",
  gathering_imagery: "is flying to a new viewpoint",
  tracking: "is following them",
  reacquiring: "has lost them, and is looking",
};
const POSTURES = { in_water: "In water", lying: "Lying", upright: "Upright", person: "Person" };
const PRIORITIES = { high: "Urgent", notice: "Notice", low: "Low priority" };
const ANSWERS = {
  confirm: "confirmed",
  reject: "rejected",
  flag: "flagged",
  more_imagery: "asked for more pictures",
  release: "to be released",
};
const COMPASS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
const STILL_MPS = 0.1;
/** Anything older is given by its time of day. */
const RECENT_S = 3600;

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const compass = (degrees) => COMPASS.at(Math.round(degrees / 45) % 8);
const length = (metres) =>
  metres < 2000 ? `${Math.ceil(metres)}\u00a0m` : `${(metres / 1000).toFixed(1)}\u00a0km`;

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const share = (value) => value?.toFixed(2) ?? "?";
export const condition = (name) => capital(name.replace("_", " "));
export const drones = (entry) => entry.reports.map((report) => report.drone).join(" + ");
export const subject = (entry) =>
  `${POSTURES[entry.posture]}${entry.status === "confirmed" ? "" : "?"}`;
export const urgency = (entry) => PRIORITIES[entry.priority] ?? capital(entry.status ?? "closed");
export const tone = (entry) => entry.priority ?? entry.status ?? "rejected";
export const answered = ({ subject, verdict }) => `${subject}: ${ANSWERS[verdict]}.`;

export function sentences(texts) {
  return texts
    .filter(Boolean)
    .map((text) => capital(text).replace(/[^.]$/, "$&."))
    .join(" ");
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(Math.max(seconds, 0))}\u00a0s`;
  return seconds < 5400
    ? `${Math.round(seconds / 60)}\u00a0min`
    : `${Math.round(seconds / 3600)}\u00a0h`;
}

/** Word a moment, which has an `age_s` if its clock told the date. */
export function when({ age_s, time }) {
  return age_s !== null && age_s < RECENT_S ? `${duration(age_s)} ago` : time;
}

export function clock(entry) {
  if (entry.left_s) return `Drone waits ${duration(entry.left_s)} more`;
  return entry.priority
    ? `${urgency(entry)} · ${when(entry.seen)}`
    : `${urgency(entry)} · ${share(entry.score)}`;
}

export function nothing(list, counts, hasDrones) {
  if (list !== "open") return "There are none.";
  if (hasDrones)
    return counts.open > 0 ? "No find needs you. The list has notices." : "Nothing needs you.";
  return Object.values(counts).some(Boolean)
    ? "Every find has a verdict."
    : "No finds yet, and no drone has called.";
}

export function matches(entry) {
  return entry.matches.length > 0 ? `Has the colours described: ${entry.matches.join(", ")}` : "";
}

export function caption(picture, opened) {
  if (opened?.state === "error") return "The original cannot be read. Is its card still in?";
  const stepped = opened?.offsetS
    ? `${opened.offsetS > 0 ? "+" : ""}${opened.offsetS.toFixed(1)} s`
    : "";
  const loading = opened?.state === "loading" && "loading…";
  return [picture.source, when(picture), stepped, loading].filter(Boolean).join(" · ");
}

/** Say how sure a position is and when it held, or why there is none. */
export function placed({ position, unplaced }) {
  if (!position) {
    const { reason, bearing_deg, seen_from } = unplaced ?? {};
    const bearing = bearing_deg != null && `Bearing ${Math.round(bearing_deg)}° from the drone`;
    return sentences([reason, seen_from && `The drone was at ${seen_from}`, bearing]);
  }
  const [east, north] = position.drift_mps;
  const speed = Math.hypot(east, north);
  const course = compass((Math.atan2(east, north) * 180) / Math.PI);
  const drift = speed >= STILL_MPS ? `, moving ${course} at ${speed.toFixed(1)}\u00a0m/s` : "";
  const seen = when(position.seen) ? ` · seen ${when(position.seen)}` : "";
  const grown = position.reach_m > position.error_m + 5;
  const reach = grown ? `. By now within ${length(position.reach_m)} of there.` : "";
  return `±${length(position.error_m)}${seen}${drift}${reach}`;
}

/** Say what was decided about a card, and what the drones are doing meanwhile. */
export function standing(card) {
  const { review, reports, left_s } = card;
  const by = review?.operator ? ` by ${review.operator}` : "";
  const doings = reports.map(({ drone, linked, attention, unanswered }) => {
    if (!linked) return unanswered && `No link to ${drone}, so it will hear your answer later.`;
    if (attention === "awaiting_operator" && left_s) {
      return `${drone} waits ${duration(left_s)} more, then decides alone.`;
    }
    return DOINGS[attention] && `${drone} ${DOINGS[attention]}.`;
  });
  return [
    review &&
      `${capital(card.status)}${by}, ${when(review)}${review.note ? `: ${review.note}` : "."}`,
    !review && card.views.length > 1 && `Seen ${card.views.length} times: check each view.`,
    card.has_new_view && "Seen again since: is this view of the same person?",
    !card.is_sighting && card.settled && "This needs no answer now.",
    ...doings,
    card.deferred && "Too many drones are waiting, so this one decides alone.",
    card.not_seen_again &&
      "The drone could not see them again. These pictures are from before you asked.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** Give a card's figures: a name, a value, and whether it is worth copying. */
export function details({ position, score, uncertainty, rule, sources }) {
  return [
    ["Degrees", position?.degrees, true],
    ["MGRS, USNG", position?.mgrs, true],
    ["UTM", position?.utm, true],
    ["Position from", position?.seen.time],
    ["Radius", position && sentences([`holds the person 19 times in 20`, position.caveat])],
    ["Best score", share(score)],
    ["Uncertainty", uncertainty != null && share(uncertainty)],
    ["Rule", rule],
    ["Seen by", sources.join(", ")],
  ].filter(([, value]) => value);
}

export function authority({ authority, disabling, linked, flight_reply }) {
  if (disabling)
    return linked ? "Disabling flight…" : "Flight will be disabled when the link returns.";
  if (!authority) return "";
  const flying = authority.manual
    ? `Not commanding: ${authority.reason}`
    : "Commanding the autopilot";
  return sentences([flying, flight_reply && `Its last reply: ${flight_reply}`]);
}

/** Say how far an answer has come on its way to one drone. */
export function delivery({ drone, status, linked, undo_left_s, message }) {
  const sending = linked ? `Telling ${drone}…` : `Waiting for the link to ${drone}.`;
  return {
    held: undo_left_s > 0 ? `${drone} will be told in ${Math.ceil(undo_left_s)}\u00a0s.` : sending,
    sending,
    accepted: `${drone}: ${message || "received."}`,
    refused: `${drone} refused: ${message}`,
    undone: "Undone.",
    dropped: `${drone} was not told: ${message}.`,
  }[status];
}
