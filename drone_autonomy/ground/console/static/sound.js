// The alarm: for each new urgent alert or lost link, and again while an urgent alert waits.

import { byId, setText } from "./dom.js";

const REMIND_MS = 15000;
const APART_MS = 1500;
const NOTES_HZ = [880, 1175, 880, 1175];
const NOTE_S = 0.14;

let audio = null;
let muted = false;
let known = new Set();
let owed = false;
let soundedAt = -Infinity;

const audible = () => audio?.state === "running" && !muted;

/** `causes` names all that is alarming now. `remind` says whether any of it awaits the operator. */
export function alarm(causes, remind) {
  owed = causes.length > 0 && (owed || causes.some((cause) => !known.has(cause)));
  known = new Set(causes);
  const quietMs = performance.now() - soundedAt;
  if (audible() && (owed ? quietMs > APART_MS : remind && quietMs > REMIND_MS)) play();
}

function play() {
  [owed, soundedAt] = [false, performance.now()];
  const start = audio.currentTime;
  const tone = new OscillatorNode(audio, { type: "square" });
  NOTES_HZ.forEach((hz, index) => tone.frequency.setValueAtTime(hz, start + index * NOTE_S));
  tone.connect(new GainNode(audio, { gain: 0.3 })).connect(audio.destination);
  tone.start(start);
  tone.stop(start + NOTES_HZ.length * NOTE_S);
}

function drawButton() {
  setText(byId("sound"), audible() ? "Sound on" : "Sound OFF");
  byId("sound").classList.toggle("off", !audible());
}

// A browser lets a page make sound only after a touch or a key, so any of them switches it on.
function wake() {
  audio ??= Object.assign(new AudioContext(), { onstatechange: drawButton });
  audio.resume().then(drawButton);
}

addEventListener("click", wake);
addEventListener("keydown", wake);
byId("sound").onclick = () => (muted = audible());
drawButton();
