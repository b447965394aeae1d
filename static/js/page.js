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
export async function fetchPage(url) {
  try {
    const response = await fetch(url);
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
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

/** Make `node` like `model`. Open panels stay open, and a field in use keeps its text. */
export function morph(node, model) {
  Idiomorph.morph(node, model, {
    ignoreActiveValue: document.activeElement.matches("input:not([type=range], [type=color])"),
    callbacks: { beforeAttributeUpdated: (name) => name !== "open" },
  });
}

let shown = location.search;
let latest = null;

/** Go to another state of this search page. The address follows, so back and reload work. */
export async function visit(url) {
  const mine = (latest = {});
  main.setAttribute("aria-busy", "true");
  const page = await fetchPage(url);
  if (mine !== latest) return;
  if (!page) {
    main.removeAttribute("aria-busy");
    return location.assign(url); // the page there says what is wrong
  }
  history.pushState(null, "", url);
  shown = location.search;
  morph(main, page.querySelector("main"));
  document.getElementById("upload").action = page.getElementById("upload").getAttribute("action");
  document.dispatchEvent(new Event("visited"));
}

/** Visit this search with some parameters changed; an empty one is removed. */
export function change(parameters) {
  const url = new URL(location);
  for (const [name, value] of Object.entries({ ...parameters, offset: "" })) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return visit(url);
}

/** Run now, and again after every visit. */
export function onEveryVisit(handler) {
  handler();
  document.addEventListener("visited", handler);
}

addEventListener("popstate", () => location.search !== shown && location.reload());
