// Values in the operator's words.

export const MODES = {
  searching: "Searching",
  awaiting_operator: "Waiting for you",
  gathering_imagery: "Getting imagery",
  tracking: "Tracking",
  reacquiring: "Reacquiring",
  manual: "Pilot flies",
};

const POSTURES = { in_water: "In water", lying: "Lying", upright: "Upright", person: "Person" };
const PRIORITIES = { high: "Urgent", notice: "Notice", low: "Low priority" };
const VERDICTS = {
  confirm: "Confirm",
  reject: "Reject",
  more_imagery: "More imagery",
  release: "Release",
};
const COMPASS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
const STILL_MPS = 0.1;

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const share = (value) => value?.toFixed(2) ?? "?";
export const priority = (entry) => PRIORITIES[entry.priority];
export const subject = (entry) => `${POSTURES[entry.posture]}${entry.confirmed ? "" : "?"}`;
export const drones = (entry) => entry.reports.map((report) => report.drone).join(" + ");

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(Math.max(seconds, 0))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export function clock(entry) {
  return entry.left_s ? `${duration(entry.left_s)} left` : `${duration(entry.age_s)} ago`;
}

export function matches(entry) {
  return entry.matches.length > 0 ? `Has the colours described: ${entry.matches.join(", ")}` : "";
}

export function position(place) {
  if (!place) return "Unknown";
  const degrees = place.position.map((angle) => angle.toFixed(5)).join(", ");
  return `${degrees} ±${Math.ceil(place.error_m)}\u00a0m`;
}

export function drift(place) {
  const speed = place ? Math.hypot(place.drift_east_mps, place.drift_north_mps) : 0;
  if (speed < STILL_MPS) return "";
  const eighths = (Math.atan2(place.drift_east_mps, place.drift_north_mps) * 4) / Math.PI;
  return `, drifting ${COMPASS.at(Math.round(eighths))} at ${speed.toFixed(1)} m/s`;
}

/** Say what the drones are doing about an alert while it waits. */
export function standing(entry) {
  const sentences = entry.reports.map(({ drone, linked, attention }) => {
    if (!linked) return `${drone}: link lost, so your answer will wait.`;
    return attention ? `${drone}: ${MODES[attention].toLowerCase()}.` : "";
  });
  if (entry.confirmed) sentences.push("Confirmed earlier.");
  if (entry.provisional) sentences.push("Provisional: confirm or refute it.");
  else if (entry.deferred) sentences.push("Left to the drone's best judgement until you answer.");
  return sentences.filter(Boolean).join(" ");
}

export function progress(answer) {
  const what = answer.is_sighting ? VERDICTS[answer.verdict] : "Acknowledge";
  const sending = answer.linked ? "sending…" : "waiting for the link";
  const status = {
    held: answer.undo_left_s > 0 ? "about to be sent" : sending,
    sending,
    accepted: answer.message || `${what} received.`,
    refused: `refused: ${answer.message}`,
    undone: "undone",
    dropped: `not delivered: ${answer.message}`,
  }[answer.status];
  const drone = answer.drone;
  return answer.status === "accepted" ? `${drone}: ${status}` : `${what} → ${drone}: ${status}`;
}
