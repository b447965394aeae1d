// Ticks put photos in an album: by a click, with Shift for a range, by a key or by a long press.

import { fetchPage, isPlain, main, morph, notify, on, onReturn } from "./page.js";

const LONG_PRESS_MS = 450;
const SLIP_PIXELS = 10; // a finger that moves further is scrolling
const form = () => document.getElementById("ticks");
const tileTicks = () => [...main.querySelectorAll(".tile .tick")];
export const isOn = (tick) => tick.ariaPressed === "true";

let queue = Promise.resolve();
let waiting = 0;
let last = null; // the tick at which a range starts

/** Post to the albums' API. Changes arrive in the order made, and the page then follows. */
export function send(action, parameters) {
  const body = new URLSearchParams({ album: form().elements.album.value, ...parameters });
  const url = `${form().dataset.api}/${action}`;
  waiting++;
  queue = queue.then(async () => {
    const problem = await post(url, body);
    if (problem) notify(problem);
    if (!--waiting) await refresh();
    return !problem;
  });
  return queue;
}

async function post(url, body) {
  try {
    // With keepalive, a tick also arrives if the next click leaves the page.
    const response = await fetch(url, { method: "POST", body, keepalive: true });
    return response.ok ? null : (await response.json()).error;
  } catch {
    return "That was not saved, because cbir does not answer. Is it still running?";
  }
}

async function refresh() {
  const fresh = (await fetchPage(form().dataset.source))?.getElementById("ticks");
  if (!fresh || waiting) return;
  const ids = new Set(fresh.dataset.ids.split(","));
  morph(form(), fresh);
  for (const tick of document.querySelectorAll(".tick")) tick.ariaPressed = ids.has(tick.value);
}

function show(ids, state) {
  for (const tick of document.querySelectorAll(".tick")) {
    if (ids.includes(tick.value)) tick.ariaPressed = state;
  }
}

async function toggle(tick, asRange) {
  const all = tileTicks();
  const ends = [all.indexOf(last), all.indexOf(tick)];
  const isRange = asRange && !ends.includes(-1);
  const state = !isOn(tick);
  const chosen = isRange ? all.slice(Math.min(...ends), Math.max(...ends) + 1) : [tick];
  const ids = chosen.filter((each) => isOn(each) !== state).map((each) => each.value);
  last = tick;
  show(ids, state);
  const saved = send(state ? "add" : "remove", { photos: ids });
  document.dispatchEvent(new CustomEvent("ticked", { detail: { ids, state } }));
  if (!(await saved)) show(ids, !state);
}

on("click", ".tick", (event, tick) => {
  event.preventDefault();
  toggle(tick, event.shiftKey);
});

let reached = null; // the tile that the pointer or the focus came to last
for (const type of ["pointermove", "focusin"]) on(type, ".tile", (event, tile) => (reached = tile));

addEventListener("keydown", (event) => {
  if (event.key?.toLowerCase() !== "x" || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat || event.target.matches("input, select, textarea")) return;
  const holder =
    document.querySelector("#viewer[open], main.viewer") ??
    (reached?.matches(":hover, :focus-within") ? reached : null);
  const tick = holder?.querySelector(".tick");
  if (tick) toggle(tick, event.shiftKey);
});

let pressed = false; // a long press has ticked, so the click and the menu that follow are not meant

on("pointerdown", ".tile .picture", (down, picture) => {
  if (down.pointerType === "mouse") return;
  const ended = new AbortController();
  const timer = setTimeout(() => {
    pressed = true;
    toggle(picture.parentElement.querySelector(".tick"));
  }, LONG_PRESS_MS);
  const end = () => (clearTimeout(timer), ended.abort());
  const slip = (move) => Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY);
  const options = { signal: ended.signal };
  addEventListener("pointermove", (move) => slip(move) > SLIP_PIXELS && end(), options);
  addEventListener("pointerup", end, options);
  addEventListener("pointercancel", end, options);
  for (const type of ["contextmenu", "dragstart"]) {
    addEventListener(type, (event) => event.preventDefault(), options);
  }
});
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, () => (pressed = false), true);
}
on("click", ".tile .picture", (event) => pressed && event.preventDefault());

// The next page has to show the ticks that are still on their way, so a link waits for them.
addEventListener(
  "click",
  (event) => {
    const link = event.target.closest?.("a[href]");
    if (!link || !waiting || pressed || !isPlain(event)) return;
    event.preventDefault();
    event.stopPropagation();
    queue.then(() => link.click());
  },
  true,
);

// The viewer's tick comes from another page, which knows neither this one's album nor what waits.
document.addEventListener("viewed", () => {
  const tick = document.querySelector("#viewer .tick");
  const onTile = tileTicks().find((other) => other.value === tick?.value);
  if (onTile) tick.ariaPressed = onTile.ariaPressed;
});

// The album may have changed on a later page, in another tab, or on another device.
onReturn(refresh);
addEventListener("focus", refresh);
