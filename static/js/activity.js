// Keeps the note on running work up to date, and with it the pages that show that work.

import { fetchPage, main, morph } from "./page.js";

const BUSY_MS = 700;
const IDLE_MS = 8000;
const note = document.getElementById("activity");
const isBusy = () => "busy" in note.dataset;

/** The figures on show are no longer true. They return with the next answer. */
function showSilence() {
  const warning = Object.assign(document.createElement("p"), {
    id: "job",
    className: "note bad",
    role: "alert",
    textContent: "cbir does not answer. If it has stopped, start it again; what was finished is kept.",
  });
  document.querySelector("section#job")?.replaceWith(warning);
  note.replaceChildren();
}

async function refresh() {
  // A live page is fetched whole while work runs; its note then tells when to stop.
  // Results that someone is looking through are left as they are.
  const whole = isBusy() && "live" in main.dataset && !main.querySelector("#weaker[open]");
  const address = location.href;
  const page = await fetchPage(whole ? address : note.dataset.source);
  if (!page) return showSilence();
  morph(note, page.getElementById("activity"));
  if (!whole || address !== location.href) return;
  const fresh = page.querySelector("main");
  if (Boolean(fresh.querySelector("#upload")) !== Boolean(main.querySelector("#upload"))) {
    location.reload(); // it has become another page
  } else {
    morph(main, fresh);
    document.dispatchEvent(new Event("visited"));
  }
}

function schedule() {
  setTimeout(
    async () => {
      if (!document.hidden && !document.querySelector("dialog[open]")) await refresh();
      schedule();
    },
    isBusy() ? BUSY_MS : IDLE_MS,
  );
}

schedule();
