// Edits the colors of a search and their shares.

import { change, on } from "./page.js";

/** Each row's color and share. */
const chosen = () =>
  [...document.querySelectorAll("#palette li")].map((row) => {
    const [color, share] = row.querySelectorAll("input");
    return { row, color: color.value, share: share.valueAsNumber };
  });

const search = (colors) =>
  change({ colors: colors.map(({ color, share }) => `${color}:${share}`).join() });

/** Scale the shares to add up to `total` percent. */
function scaled(colors, total) {
  const sum = colors.reduce((sum, { share }) => sum + share, 0);
  return colors.map((entry) => ({
    ...entry,
    share: Math.max(Math.round((entry.share * total) / sum), 1),
  }));
}

// The other colors make room, so that a slider stays where it was put.
on("change", "#palette li", (event, row) => {
  const colors = chosen();
  const place = colors.findIndex((entry) => entry.row === row);
  const [changed] = colors.splice(place, 1);
  const others = scaled(colors, 100 - changed.share);
  others.splice(place, 0, changed);
  search(others);
});

on("click", "#palette [data-add]", (event, button) => {
  const colors = chosen();
  const share = Math.round(100 / (colors.length + 1));
  search([...scaled(colors, 100 - share), { color: button.dataset.add, share }]);
});

on("click", "#palette [data-remove]", (event, button) => {
  search(
    scaled(
      chosen().filter(({ row }) => !row.contains(button)),
      100,
    ),
  );
});
