// Two pictures side by side that zoom and move together.

import { on } from "./page.js";

const MOST_ZOOM = 32;
const DRAG_PIXELS = 4; // a click may wander this far
// The view's zoom, and where the pictures' corner lies, as fractions of a pane.
let [zoom, across, down] = [1, 0, 0];

function show(newZoom, newAcross, newDown) {
  const inside = (offset) => Math.min(0, Math.max(1 - newZoom, offset));
  [zoom, across, down] = [newZoom, inside(newAcross), inside(newDown)];
  const panes = document.getElementById("panes");
  panes.classList.toggle("zoomed", zoom > 1);
  panes.style.setProperty("--zoom", zoom);
  panes.style.setProperty("--across", `${across * 100}%`);
  panes.style.setProperty("--down", `${down * 100}%`);
}

/** Zoom by a factor, so that the point at (x, y) of a pane stays where it is. */
function zoomBy(factor, [x, y] = [0.5, 0.5]) {
  const wanted = Math.min(MOST_ZOOM, Math.max(1, zoom * factor));
  show(wanted, x - ((x - across) * wanted) / zoom, y - ((y - down) * wanted) / zoom);
}

function pointIn(pane, event) {
  const box = pane.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

on("click", "[data-zoom]", (event, button) => zoomBy(+button.dataset.zoom));

for (const pane of document.querySelectorAll(".pane")) {
  pane.addEventListener("wheel", (event) => {
    if (zoom === 1 && event.deltaY > 0) return; // the page scrolls on
    event.preventDefault();
    zoomBy(2 ** (-event.deltaY / 240), pointIn(pane, event));
  });
  pane.addEventListener("pointerdown", (start) => {
    const [from, origin] = [pointIn(pane, start), [across, down]];
    pane.setPointerCapture(start.pointerId);
    pane.onpointermove = (move) => {
      const to = pointIn(pane, move);
      show(zoom, origin[0] + to[0] - from[0], origin[1] + to[1] - from[1]);
    };
    pane.onlostpointercapture = () => (pane.onpointermove = null);
    pane.onpointerup = (end) => {
      const moved = Math.hypot(end.clientX - start.clientX, end.clientY - start.clientY);
      if (moved < DRAG_PIXELS) zoomBy(zoom > 1 ? 0 : 4, from);
    };
  });
}
