// A card's pictures: each view's close-up and surroundings, and the original that it was cut from.

import { byId, drawList, parts, setAttributes, setText } from "./dom.js";
import * as words from "./words.js";

const STEP_S = 0.2;
const LONG_STEP_S = 1;

const shown = parts(byId("pictures"));
let card = null;
let picked = null;
let picture = null;
/** While the original is open: its picture's key, and how far the video has been stepped. */
let opened = null;
let viewer = null;

export const pictureReady = () => shown.crop.decode().catch(() => {});

export function drawPictures(newest = card) {
  if (newest?.id !== card?.id) [picked, opened] = [null, null];
  card = newest;
  const pictures = card?.pictures ?? [];
  picture = pictures.find(({ key }) => key === picked) ?? pictures[0];
  if (opened?.key !== picture?.key) opened = null;
  setAttributes(shown.crop, { src: picture && `api/picture/crop?${picture.key}` });
  setAttributes(shown.context, { src: picture && `api/picture/context?${picture.key}` });
  setText(shown.caption, picture ? words.caption(picture, opened) : "No picture has arrived.");
  setText(shown.whole, opened ? "Close-up" : picture?.original?.video ? "Video" : "Whole photo");
  byId("whole").hidden = !picture?.original;
  shown.original.hidden = opened === null;
  shown.steps.hidden = !(opened && picture.original.video);
  byId("views").hidden = pictures.length < 2;
  drawList(byId("views"), "view-template", pictures, ({ key }) => key, drawThumbnail);
}

function drawThumbnail(button, each) {
  setAttributes(button, { "aria-pressed": each === picture });
  setAttributes(parts(button).crop, { src: `api/picture/crop?${each.key}` });
  setText(parts(button).when, `${each.source}\n${words.when(each)}`);
  button.onclick = () => pick(each);
}

function pick(each) {
  picked = each?.key ?? picked;
  drawPictures();
}

/** Step through the open video, or else to the next view. */
export function stepPicture(by, far) {
  if (!picture) return;
  if (shown.steps.hidden) return pick(card.pictures[card.pictures.indexOf(picture) + by]);
  const offsetS = opened.offsetS + by * (far ? LONG_STEP_S : STEP_S);
  opened.offsetS = Math.round(Math.max(offsetS, -picture.original.moment_s) * 100) / 100;
  loadOriginal();
}

/** Zoom the open original about the find. */
export function zoomOriginal(by) {
  if (opened) viewer.map.setView(viewer.centre, viewer.map.getZoom() + by, { animate: false });
}

function openOriginal() {
  [picked, opened] = [picture.key, { key: picture.key, offsetS: 0 }];
  drawPictures();
  viewer ??= makeViewer();
  const { size, box } = picture.original;
  const [left, top, width, height] = box;
  const whole = [
    [-size[1], 0],
    [0, size[0]],
  ];
  const margin = Math.max(width, height, size[0] / 100);
  viewer.centre = [-top - height / 2, left + width / 2];
  viewer.image.setBounds(L.latLngBounds(whole)).setOpacity(0);
  viewer.ring.setLatLng(viewer.centre).setRadius(1.5 * margin);
  viewer.map.invalidateSize().fitBounds(whole, { animate: false });
  loadOriginal();
}

/** One frame at a time is asked for, so that a held key cannot queue up work for the station. */
function loadOriginal() {
  drawPictures();
  if (!opened || viewer.loading) return;
  const url = `api/original?${opened.key}&offset_s=${opened.offsetS}`;
  if (url === viewer.url) return viewer.image.setOpacity(1);
  Object.assign(viewer, { url, loading: true });
  opened.state = "loading";
  viewer.image.setUrl(url);
  viewer.ring.setStyle({ dashArray: opened.offsetS ? "4 8" : null });
}

function makeViewer() {
  const options = { crs: L.CRS.Simple, minZoom: -6, maxZoom: 4, zoomSnap: 0, keyboard: false };
  const map = L.map(shown.original, { ...options, attributionControl: false }).setView([0, 0], 0);
  const image = L.imageOverlay("icon.svg", [
    [0, 0],
    [1, 1],
  ]).addTo(map);
  const ring = L.circle([0, 0], { radius: 1, color: "#ff0", weight: 2, fill: false }).addTo(map);
  image.on("load error", ({ type }) => {
    if (!viewer.loading || !image.getElement().complete) return;
    viewer.loading = false;
    if (type === "error") viewer.url = null;
    if (opened) opened.state = type;
    if (type === "error") drawPictures();
    else loadOriginal();
  });
  return { map, image, ring };
}

byId("whole").onclick = () => {
  if (!opened) return openOriginal();
  opened = null;
  drawPictures();
};
byId("step-back").onclick = () => stepPicture(-1);
byId("step-on").onclick = () => stepPicture(1);
shown.context.onclick = () => byId("pictures").classList.toggle("wide");
