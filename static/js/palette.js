// Edits the colors of a search and their shares.

import { change } from "./address.js";
import { on, onEveryVisit } from "./page.js";

const LEAST_SHARE = 1; // percent
const MOST_COLORS = 5;
let colors = []; // as last asked for, which the rows on show may not be yet

onEveryVisit(() => {
  colors = [...document.querySelectorAll("#palette li")].map((row) => ({
    row,
    color: row.dataset.color,
    share: +row.dataset.share,
  }));
});

/** Search, once the other colors have made room for the one whose share is `fixed`. */
function search(fixed = null) {
  const others = colors.filter((entry) => entry !== fixed);
  const scale = (100 - (fixed?.share ?? 0)) / others.reduce((sum, { share }) => sum + share, 0);
  for (const entry of others) entry.share = Math.max(entry.share * scale, LEAST_SHARE);
  change({ colors: colors.map(({ color, share }) => `${color}:${+share.toFixed(1)}`).join() });
}

on("change", "#palette input", (event, input) => {
  const entry = colors.find(({ row }) => row?.contains(input));
  if (!entry) return;
  if (input.type === "color") entry.color = input.value;
  else entry.share = input.valueAsNumber;
  search(entry);
});

on("click", "#palette [data-add]", (event, button) => {
  const added = { color: button.dataset.add, share: 100 / (colors.length + 1) };
  if (colors.length === MOST_COLORS || colors.some(({ color }) => color === added.color)) return;
  colors.push(added);
  search(added);
});

on("click", "#palette [data-remove]", (event, button) => {
  // The second click of a double one would fall on the row that has moved up.
  if (colors.length === 1 || event.detail > 1) return;
  colors = colors.filter(({ row }) => !row?.contains(button));
  search();
});
