// Puts the query's own copies first among the results, once the server has confirmed them.

import { twinOf } from "./more.js";
import { fetchPage, onEveryVisit } from "./page.js";

onEveryVisit(async () => {
  const results = document.getElementById("results");
  const source = results?.dataset.copies;
  if (!source) return;
  const page = await fetchPage(source);
  if (!page || results.dataset.copies !== source) return;
  const grid = document.getElementById("hits");
  [...page.querySelectorAll(".tile")].forEach((copy, place) => {
    const tile = twinOf(copy) ?? copy;
    if (!tile.querySelector(".strong")) {
      tile.querySelector(".badges").prepend(copy.querySelector(".strong"));
    }
    if (grid.children[place] !== tile) grid.insertBefore(tile, grid.children[place] ?? null);
  });
  delete results.dataset.copies;
});
