// Talking to the ground station.

import { byId } from "./dom.js";

const SILENT_MS = 3000;
const RETRY_MS = 500;
const TRIES = 3;
const FASTEST_MS = 40;

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

export async function request(path, options) {
  const response = await fetch(`api/${path}`, {
    ...options,
    signal: AbortSignal.timeout(SILENT_MS),
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error(await response.text()), { refused: true });
}

/** Pass on each view. The next is asked for only once this one is drawn, so none can pile up. */
export async function watch(draw, drawOffline) {
  let version = -1;
  for (;;) {
    const soonest = document.hidden || pause(FASTEST_MS); // a hidden page's timers are throttled
    try {
      const view = await request(`view?after=${version}`);
      version = view.version;
      draw(view);
    } catch (error) {
      console.error(error);
      version = -1;
      drawOffline(error.refused ? error.message : "");
      await pause(RETRY_MS);
    }
    await soonest;
  }
}

/** Name a key press. `crypto.randomUUID` is missing from pages that a tablet loads over HTTP. */
export const newAction = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Send a request in the operator's name, and say whether it was accepted. Each can be repeated. */
export async function send(path, fields) {
  const body = JSON.stringify({ ...fields, operator: byId("operator").value });
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  let receipt = { accepted: false, message: "The ground station did not answer. Try again." };
  for (let tried = 0; tried < TRIES; tried++) {
    try {
      receipt = await request(path, options);
      break;
    } catch (error) {
      if (error.refused) receipt.message = error.message;
      await pause(RETRY_MS);
    }
  }
  dispatchEvent(new CustomEvent("receipt", { detail: receipt }));
  return receipt.accepted;
}
