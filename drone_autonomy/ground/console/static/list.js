// The lists of finds: those to answer, and those with each verdict.

import { choose } from "./card.js";
import { byId, drawList, parts, setAttributes, setText } from "./dom.js";
import { show, showing } from "./station.js";
import * as words from "./words.js";

let scrolledTo = null;

export function drawFinds({ counts, queue, card, page }) {
  drawList(byId("tabs"), "tab-template", Object.entries(counts), ([list]) => list, drawTab);
  const draw = (item, entry) => drawEntry(item, entry, entry.id === card?.id);
  drawList(byId("entries"), "entry-template", queue, (entry) => entry.id, draw);
  const current = byId("entries").querySelector("[aria-current=true]");
  if (current !== scrolledTo) current?.scrollIntoView({ block: "nearest" });
  scrolledTo = current;

  byId("pager").hidden = page.count < 2;
  setText(byId("page-text"), `Page ${page.index + 1} of ${page.count}`);
  byId("page-back").disabled = page.index === 0;
  byId("page-on").disabled = page.index === page.count - 1;
  byId("page-back").onclick = () => show({ page: page.index - 1 });
  byId("page-on").onclick = () => show({ page: page.index + 1 });
}

function drawTab(tab, [list, count]) {
  setText(parts(tab).count, count.toLocaleString("en"));
  setText(parts(tab).name, words.LISTS[list]);
  setAttributes(tab, { "aria-pressed": list === showing.list });
  tab.onclick = () => choose("", { list, reveal: false });
}

function drawEntry(item, entry, isCurrent) {
  const { crop, title, subject, matches, clock } = parts(item);
  const button = item.firstElementChild;
  setAttributes(button, { "data-tone": words.tone(entry), "aria-current": isCurrent });
  setAttributes(crop, { src: entry.crop, hidden: entry.crop ? null : "" });
  setText(title, entry.is_sighting ? entry.name : words.drones(entry));
  setText(subject, entry.is_sighting ? words.subject(entry) : entry.reason);
  setText(matches, entry.matches.join(", "));
  setText(clock, words.clock(entry));
  button.onclick = () => choose(entry.id);
}
