// Arrow keys move through a grid of photos.

import { on } from "./page.js";

const middle = (box) => box.left + box.width / 2;

/** The picture in the next row up (-1) or down (1) that is most nearly in line. */
function inNextRow(pictures, from, direction) {
  const here = from.getBoundingClientRect();
  let best = null;
  for (let index = pictures.indexOf(from); pictures[index]; index += direction) {
    const box = pictures[index].getBoundingClientRect();
    if (Math.abs(box.top - here.top) < 4) continue;
    if (best && Math.abs(box.top - best.top) > 4) break;
    const aside = Math.abs(middle(box) - middle(here));
    if (!best || aside < best.aside) best = { picture: pictures[index], top: box.top, aside };
  }
  return best?.picture;
}

on("keydown", ".tile", (event, tile) => {
  const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!direction || event.altKey || event.metaKey) return;
  const pictures = [...document.querySelectorAll(".tile .picture")];
  const from = tile.querySelector(".picture");
  const vertical = event.key === "ArrowUp" || event.key === "ArrowDown";
  const to = vertical
    ? inNextRow(pictures, from, direction)
    : pictures[pictures.indexOf(from) + direction];
  if (!to) return;
  event.preventDefault();
  to.focus();
});
