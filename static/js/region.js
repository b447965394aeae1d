// Marks a part of the query picture to search by, with a pointer or the keyboard.

import { change } from "./address.js";
import { notify, on } from "./page.js";

const SMALLEST = 0.05; // of the picture's side; anything less is a slip of the hand
const KEY_STEP = 0.05;
const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);

/** Show a region, as [left, top, right, bottom]. Returns the means to take it back. */
function marker(crop) {
  const path = crop.querySelector("path");
  const before = path.cloneNode();
  return {
    draw([left, top, right, bottom]) {
      path.setAttribute("class", "chosen");
      path.setAttribute("d", `M-1-1H2V2H-1Z M${left} ${top}H${right}V${bottom}H${left}Z`);
    },
    undo: () => path.replaceWith(before),
  };
}

const search = (region) => change({ region: region.map((edge) => +edge.toFixed(3)).join() });

on("pointerdown", "#crop", (start, crop) => {
  if (start.button !== 0) return;
  const box = crop.getBoundingClientRect();
  const mark = marker(crop);
  const span = (from, to, origin, size) =>
    [Math.min(from, to), Math.max(from, to)].map((edge) => clamp((edge - origin) / size));
  function regionTo(end) {
    const [left, right] = span(start.clientX, end.clientX, box.left, box.width);
    const [top, bottom] = span(start.clientY, end.clientY, box.top, box.height);
    return [left, top, right, bottom];
  }
  crop.setPointerCapture(start.pointerId);
  crop.onpointermove = (move) => mark.draw(regionTo(move));
  crop.onpointerup = crop.onpointercancel = (end) => {
    crop.onpointermove = crop.onpointerup = crop.onpointercancel = null;
    const [left, top, right, bottom] = regionTo(end);
    if (end.type === "pointercancel" || Math.min(right - left, bottom - top) < SMALLEST)
      mark.undo();
    else search([left, top, right, bottom]);
  };
});

on("click", "[data-mark]", (event, button) => {
  const crop = document.getElementById("crop");
  const mark = marker(crop);
  const corner = [0.25, 0.25];
  const size = [0.5, 0.5];
  const region = () => [...corner, corner[0] + size[0], corner[1] + size[1]];
  notify("Arrow keys move the frame; with Shift they resize it. Enter searches, Escape cancels.");
  mark.draw(region());
  crop.tabIndex = -1;
  crop.focus();
  crop.onblur = () => {
    crop.onkeydown = crop.onblur = null;
    mark.undo();
  };
  crop.onkeydown = (key) => {
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] }[
      key.key
    ];
    if (key.key === "Escape") button.focus();
    if (key.key === "Enter") {
      crop.onkeydown = crop.onblur = null;
      search(region());
    }
    if (!move) return;
    key.preventDefault();
    const [axis, direction] = move;
    const step = direction * KEY_STEP;
    if (key.shiftKey) size[axis] = clamp(size[axis] + step, SMALLEST, 1 - corner[axis]);
    else corner[axis] = clamp(corner[axis] + step, 0, 1 - size[axis]);
    mark.draw(region());
  };
});
