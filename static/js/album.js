// An album's own page: its order, its menus, and copying its paths.

import { notify, on } from "./page.js";
import { isOn, send } from "./ticks.js";

const grid = document.getElementById("entries");
const idOf = (tile) => tile.querySelector(".tick").value;
const isInAlbum = (tile) => isOn(tile.querySelector(".tick"));
let dragged = null;

/** Give a photo the place in the album that its tile has on the page. */
function keepPlace(tile) {
  if (!isInAlbum(tile)) return;
  let next = tile.nextElementSibling;
  while (next && !isInAlbum(next)) next = next.nextElementSibling;
  send("move", { photos: idOf(tile), before: next ? idOf(next) : grid.dataset.following });
}

// A photo that is ticked again goes back to where it was.
document.addEventListener("ticked", ({ detail: { ids, state } }) => {
  if (!grid || !state) return;
  for (const id of ids.toReversed()) keepPlace(document.getElementById(`photo-${id}`));
});

on("click", "[data-move]", (event, button) => {
  const tile = button.closest(".tile");
  // Moving the neighbor instead leaves the focus where it is.
  if (button.dataset.move < 0) tile.after(tile.previousElementSibling ?? "");
  else tile.before(tile.nextElementSibling ?? "");
  keepPlace(tile);
  document.querySelector("#viewer[open] [data-close]")?.click(); // to show where it has gone
});

function markDrop(tile, side) {
  grid.querySelector("[data-drop]")?.removeAttribute("data-drop");
  if (tile && tile !== dragged) tile.dataset.drop = side;
}

on("dragstart", "#entries .tile", (event, tile) => (dragged = tile).classList.add("dragged"));
on("dragover", "#entries .tile", (event, tile) => {
  if (!dragged) return;
  event.preventDefault();
  const box = tile.getBoundingClientRect();
  markDrop(tile, event.clientX < box.left + box.width / 2 ? "before" : "after");
});
on("drop", "#entries .tile", (event, tile) => {
  if (!dragged) return;
  event.preventDefault();
  if (!tile.dataset.drop) return;
  tile[tile.dataset.drop](dragged);
  keepPlace(dragged);
});
on("dragend", "#entries .tile", () => {
  dragged?.classList.remove("dragged");
  dragged = null;
  markDrop(null);
});

function closeMenu(event) {
  const menu = document.querySelector(".menu[open]");
  if (menu && (!menu.contains(event.target) || event.target.closest("a") || event.key)) {
    menu.open = false;
  }
}
addEventListener("click", closeMenu);
addEventListener("keydown", (event) => event.key === "Escape" && closeMenu(event));

on("click", "[data-copy-paths]", async (event, link) => {
  event.preventDefault();
  try {
    // Safari lets a click write only at once, so it is given a promise of the text.
    const text = fetch(link.href).then(async (response) => {
      if (!response.ok) throw new Error(response.statusText);
      return new Blob([await response.text()], { type: "text/plain" });
    });
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
    notify("The paths are copied.");
  } catch {
    location.assign(link.href); // over plain HTTP on a network, the list is shown to copy from
  }
});
