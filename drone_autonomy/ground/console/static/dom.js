// Drawing. All text goes in through `textContent`, so a name or a note can never become markup.

export const byId = (id) => document.getElementById(id);

/** Return an element's descendants by their `data-part`. */
export function parts(element) {
  element.parts ??= Object.fromEntries(
    [...element.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]),
  );
  return element.parts;
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Set attributes, and remove those that are null. An unchanged `src` is not fetched again. */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) element.removeAttribute(name);
    else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
  }
}

// A picture that failed to load, say while the station restarted, is asked for at the next redraw.
addEventListener("error", ({ target }) => target.removeAttribute?.("src"), { capture: true });

/** Keep one child for each item, in order. Children are reused, so a redraw never eats a tap. */
export function drawList(parent, template, items, keyOf, draw) {
  const unused = new Map([...parent.children].map((child) => [child.dataset.key, child]));
  const children = items.map((item, index) => {
    const key = String(keyOf(item, index));
    const child = unused.get(key) ?? byId(template).content.firstElementChild.cloneNode(true);
    unused.delete(key);
    child.dataset.key = key;
    draw(child, item, index);
    return child;
  });
  unused.forEach((child) => child.remove());
  children.forEach((child, index) => {
    if (parent.children[index] !== child)
      parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** Draw one line of text for each item. */
export function drawLines(parent, lines) {
  drawList(parent, "line-template", lines, (_, index) => index, setText);
}

/** Show one pane. Only the map hides the others on a screen that has room for them all. */
export function showPane(name) {
  document.body.dataset.pane = name;
  for (const button of byId("panes").children) {
    setAttributes(button, { "aria-pressed": button.value === name });
  }
  setText(byId("enlarge"), name === "map" ? "Back" : "Enlarge");
}

/** Copy an element's text. `navigator.clipboard` is missing from pages loaded over HTTP. */
export function copyText(element) {
  getSelection().selectAllChildren(element);
  return document.execCommand("copy");
}
