// Brings in more tiles: the next page before the end of this one is reached, and folded copies.

import { fetchPage, isPlain, notify, on, onEveryVisit } from "./page.js";

const nextLink = () => document.querySelector("#more a");
const nearEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && showMore(), {
  rootMargin: "1200px",
});
let loading = null;

/** Open a tile of several copies into a tile for each. */
function unfold(tile) {
  tile.after(tile.querySelector("template").content);
  tile.querySelector(".copies").remove();
}

function watch() {
  // A copy that is in the album stays in sight, or the picture would be ticked a second time.
  for (const { content, parentElement } of document.querySelectorAll(".tile template")) {
    if (content.querySelector(".tick[aria-pressed=true]")) unfold(parentElement);
  }
  nearEnd.disconnect();
  if (nextLink()) nearEnd.observe(nextLink());
}

/**
 * The tile on this page that shows the same shot as a fetched one: as a copy, as the other half
 * of a RAW and JPEG pair, or because indexing has moved the pages on.
 */
const twinOf = (tile) =>
  document.getElementById(tile.id) ||
  document.getElementById(tile.dataset.raw) ||
  document.querySelector(`[data-raw="${tile.id}"]`);

async function append(url) {
  const page = await fetchPage(url);
  if (nextLink()?.href !== url) return;
  if (!page) return notify("More photos could not be loaded. Reload the page to try again.");
  [...page.querySelectorAll(".tile")].filter(twinOf).forEach((tile) => tile.remove());
  for (const part of page.querySelectorAll(".run, .grid")) {
    const begun = document.getElementById(part.id);
    if (!begun) document.getElementById("runs").append(part);
    else if (part.matches(".grid")) begun.append(...part.children);
  }
  document.getElementById("more").replaceWith(page.getElementById("more"));
  watch();
}

/** Resolves once the next page, if there is one, is in. */
export function showMore() {
  if (nextLink()) loading ??= append(nextLink().href).finally(() => (loading = null));
  return loading;
}

on("click", "#more a", (event) => {
  event.preventDefault();
  showMore();
});

on("click", ".tile .copies", (event, link) => {
  if (!isPlain(event)) return;
  event.preventDefault();
  const tile = link.closest(".tile");
  unfold(tile);
  tile.querySelector(".picture").focus({ preventScroll: true });
});

onEveryVisit(watch);
