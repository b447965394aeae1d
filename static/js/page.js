// Fetching pages, and changing this one into another without losing focus or what was typed.

import { Idiomorph } from "../vendor/idiomorph.js";

export const main = document.querySelector("main");

/** Listen on the document, so that the handler also serves elements that come later. */
export function on(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handler(event, target);
  });
}

/** Whether a click is meant for this tab. */
export const isPlain = (click) => !(click.ctrlKey || click.metaKey || click.shiftKey);

/** The document at an address, or null if the server does not give it. */
export async function fetchPage(url, { evenIfRefused = false } = {}) {
  try {
    const response = await fetch(url);
    if (!response.ok && !evenIfRefused) return null;
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}

export function notify(text) {
  const notice = Object.assign(document.createElement("p"), {
    className: "fades",
    textContent: text,
  });
  document.getElementById("notices").replaceChildren(notice);
}

const hasUnsentText = (element) =>
  element.matches("input:not([type=range], [type=color])") &&
  element.value !== element.defaultValue;

/** Make `node` like `model`. Open panels stay open, and what was typed but not sent stays. */
export function morph(node, model) {
  const beforeAttributeUpdated = (name, element) =>
    name !== "open" && !(name === "value" && hasUnsentText(element));
  Idiomorph.morph(node, model, { callbacks: { beforeAttributeUpdated } });
}

/** Run now, and again after every visit. */
export function onEveryVisit(handler) {
  handler();
  document.addEventListener("visited", handler);
}

/** Run when Back or Forward has brought this page from the browser's memory or cache. */
export function onReturn(handler) {
  addEventListener("pageshow", (event) => {
    const [arrival] = performance.getEntriesByType("navigation");
    if (event.persisted || arrival?.type === "back_forward") handler();
  });
}
