// Talking to the ground station.

import { byId } from "./dom.js";

const SILENT_MS = 5000;
const RETRY_MS = 500;
const FASTEST_MS = 40;
const NO_REPLY = "No reply from the ground station, so that may or may not have gone through.";

/** What this page looks at. With no card, the station gives the first of the list. */
export const showing = { list: "open", card: "", page: "" };

let interruption = new AbortController();
let sending = Promise.resolve();

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** Ask for something that may take long, such as a large map. */
export async function request(path, options) {
  const response = await fetch(`api/${path}`, options);
  if (response.ok) return response.json();
  const isJson = response.headers.get("Content-Type") === "application/json";
  const text = isJson ? (await response.json()).detail : await response.text();
  throw Object.assign(new Error(text), { refused: true });
}

function requestSoon(path, options, stop = new AbortController()) {
  const timer = setTimeout(() => stop.abort(), SILENT_MS);
  return request(path, { ...options, signal: stop.signal }).finally(() => clearTimeout(timer));
}

/** Look at something else, at once. No view that was asked for earlier is drawn after this. */
export function show(changes) {
  Object.assign(showing, changes);
  interruption.superseded = true;
  interruption.abort();
}

/** Pass on each view. The next is asked for only once this one is drawn, so none can pile up. */
export async function watch(draw, drawOffline) {
  let after = -1;
  for (;;) {
    const soonest = document.hidden || pause(FASTEST_MS); // a hidden page's timers are throttled
    const asked = (interruption = new AbortController());
    try {
      const query = Object.entries({ ...showing, after }).filter(([, value]) => value !== "");
      const view = await requestSoon(`view?${new URLSearchParams(query)}`, {}, asked);
      after = view.version;
      if (!asked.superseded) draw(view);
      await soonest;
    } catch (error) {
      after = -1;
      if (asked.superseded) continue;
      console.error(error);
      drawOffline(error.refused ? error.message : "");
      await pause(RETRY_MS);
    }
    if (asked.superseded) after = -1;
  }
}

/** Name a key press. `crypto.randomUUID` is missing from pages that a tablet loads over HTTP. */
export const newAction = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/**
 * Send a request in the operator's name, after those before it, and give its receipt.
 * A `lasting` one is repeated until the station replies. Nothing that moves an aircraft is.
 */
export function send(path, fields, { lasting = false } = {}) {
  const body = JSON.stringify({ ...fields, operator: byId("operator").value });
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  sending = sending.then(async () => {
    for (;;) {
      try {
        return await requestSoon(path, options);
      } catch (error) {
        if (error.refused) return { accepted: false, message: error.message };
        if (!lasting) return { accepted: false, message: NO_REPLY };
        await pause(RETRY_MS);
      }
    }
  });
  return sending;
}
