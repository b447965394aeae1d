// Buttons that ask first, guards against double clicks, and the button that copies a path.

import { on } from "./page.js";

on("submit", "[data-confirm]", (event, form) => {
  if (!confirm(form.dataset.confirm)) event.preventDefault();
});

// The second click of a double one may fall on the same button, on the next page's, or on a link
// that the first has uncovered.
let isSecondClick = false;
let lastLink = null;
addEventListener(
  "click",
  (event) => {
    const link = event.target.closest?.("a[href]");
    isSecondClick = event.detail > 1;
    if (!isSecondClick) lastLink = link;
    if (!link || link === lastLink) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);
addEventListener("keydown", () => (isSecondClick = false), true);

const SENDING_MS = 10_000; // a form that starts a download leaves its page where it is
let sent = null;
// On the window, to come after the handlers that may keep a form from being sent.
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  const by = event.submitter ?? event.target;
  const isRepeat = sent?.by === by && event.timeStamp - sent.at < SENDING_MS;
  if (isSecondClick || isRepeat) event.preventDefault();
  else sent = { by, at: event.timeStamp };
});
for (const type of ["pageshow", "input"]) addEventListener(type, () => (sent = null));

on("click", "[data-copy]", async (event, button) => {
  const path = button.previousElementSibling;
  const label = button.querySelector("span");
  try {
    await navigator.clipboard.writeText(path.textContent);
    label.textContent = "Copied";
  } catch {
    // Pages served over plain HTTP on a network have no navigator.clipboard.
    getSelection().selectAllChildren(path);
    label.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
});
