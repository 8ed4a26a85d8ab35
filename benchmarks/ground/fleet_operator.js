// The operator of fleet.py, in the page. It notes when each alert reaches the screen, and once a
// second rejects what it has seen, except for the first `keepOpen` sightings.
(keepOpen) => {
  const rows = document.getElementById("entries");
  const shown = {};
  const reportOf = {}; // a row is keyed by its find's name
  const [pictures, answered, returned, kept] = [new Set(), new Set(), new Set(), new Set()];

  new MutationObserver((changes) => {
    for (const row of changes.flatMap((change) => [...change.addedNodes])) {
      const crop = row.querySelector("img");
      const paint = () =>
        requestAnimationFrame(() => (shown[row.dataset.key] ??= Date.now() / 1000));
      if (crop.hidden || crop.naturalWidth) paint();
      else crop.addEventListener("load", paint);
    }
  }).observe(rows, { childList: true });

  async function reject({ id: name, reports: [{ id, revision }], is_sighting }) {
    reportOf[name] = id;
    if (answered.has(id)) returned.add(id);
    if (is_sighting && kept.size < keepOpen) kept.add(id);
    if (kept.has(id) || (is_sighting && !shown[name])) return;
    const answer = { action: `${id} ${revision}`, verdict: "reject", seen: { [id]: revision } };
    const headers = { "Content-Type": "application/json" };
    const sent = await fetch("api/answer", {
      method: "POST",
      headers,
      body: JSON.stringify(answer),
    });
    if ((await sent.json()).accepted && is_sighting) answered.add(id);
  }

  async function work() {
    const { queue, drones } = await (await fetch("api/view")).json();
    drones.forEach(({ picture }) => picture && pictures.add(picture));
    await Promise.allSettled(queue.map(reject));
  }

  const again = () => setTimeout(() => work().then(again, again), 1000);
  again();

  window.operator = {
    isDone: (view, alerts) =>
      answered.size + kept.size >= alerts &&
      view.waiting === kept.size &&
      view.answers.every(({ status }) => status !== "held" && status !== "sending"),
    report: () => ({
      shown: Object.fromEntries(Object.entries(shown).map(([name, s]) => [reportOf[name], s])),
      pictures: pictures.size,
      kept: [...kept],
      returned: [...returned],
      rows: [...rows.children].map((row) => reportOf[row.dataset.key]),
    }),
  };
};
