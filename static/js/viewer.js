// The large viewer over a grid: arrow keys, swipes, and the back button to close it.

import { showMore } from "./more.js";
import { fetchPage, isPlain, on } from "./page.js";

const SWIPE_PIXELS = 50;
const dialog = document.getElementById("viewer");
const content = dialog.querySelector("[data-content]");
let current = null; // the link whose photo is shown

const links = () => [...document.querySelectorAll("main [data-view]")];

/** A tile's own links and buttons, such as "More like this", with their names on them. */
function actionsOf(link) {
  return [...(link.closest(".tile")?.querySelectorAll("[data-action]") ?? [])].map((action) =>
    Object.assign(
      document.createElement(action.tagName),
      { className: "button", textContent: action.dataset.action },
      action.href ? { href: action.href } : { onclick: () => action.click() },
    ),
  );
}

async function show(link) {
  current = link;
  // The page of a photo that has been deleted says so, and the arrows lead on from it.
  const page = await fetchPage(link.href, { evenIfRefused: true });
  if (current !== link) return;
  if (!page?.querySelector(".stage, .empty")) return location.assign(link.href);
  const focusInside = content.contains(document.activeElement);
  page.querySelector("[data-actions]")?.append(...actionsOf(link));
  content.replaceChildren(...page.querySelector("main").children);
  for (const button of dialog.querySelectorAll("[data-step]")) {
    const beyond = button.dataset.step > 0 && document.querySelector("#more a");
    button.ariaDisabled = !neighbor(+button.dataset.step) && !beyond;
  }
  if (focusInside) dialog.querySelector("[data-close]").focus();
  history[history.state?.viewer ? "replaceState" : "pushState"]({ viewer: link.href }, "");
  if (!dialog.open) dialog.showModal();
  const picture = content.querySelector(".stage img:last-child");
  if (!picture) return;
  picture.onload = () => preload(neighbor(1));
  document.dispatchEvent(new Event("viewed"));
}

/** Have the browser cache a photo's large picture, which can take a while to decode. */
async function preload(link) {
  const page = link && (await fetchPage(link.href));
  if (page) new Image().src = page.querySelector(".stage img:last-child").getAttribute("src");
}

function neighbor(direction) {
  const all = links();
  return all[all.indexOf(current) + direction];
}

async function step(direction) {
  if (direction > 0 && !neighbor(1)) await showMore();
  const link = neighbor(direction);
  if (link && dialog.open) show(link);
}

/** Close it at the user's wish, and return them to the photo they had reached. */
function dismiss() {
  dialog.close();
  const reached = current;
  current = null;
  setTimeout(() => reached?.focus()); // after the browser has restored the scroll position
}

/** Take the viewer out of the history before a form leaves the page. */
export async function leaveViewer() {
  if (!dialog.open) return;
  history.back();
  await new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
}

/** Open it again after a reload, or a step forward. */
function resume() {
  const link = links().find(({ href }) => href === history.state?.viewer);
  if (link) show(link);
}

on("click", "main [data-view]", (event, link) => {
  if (!isPlain(event)) return;
  event.preventDefault();
  show(link);
});
on("click", "#viewer [data-step]", (event, button) => step(+button.dataset.step));
on("click", "#viewer [data-close]", () => {
  dialog.close();
  history.back();
});

// A link takes the viewer's place in the history, so that one Back returns to the grid.
on("click", "#viewer a[href]", (event, link) => {
  if (!isPlain(event) || event.defaultPrevented) return;
  event.preventDefault();
  location.replace(link.href);
});
addEventListener("pageshow", () => current && !history.state?.viewer && dismiss());

dialog.addEventListener("cancel", () => history.back());
addEventListener("popstate", () => (current ? dismiss() : resume()));
resume();

addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (dialog.open && direction && !event.altKey && !event.metaKey) step(direction);
});

on("pointerdown", "#viewer .stage", (start, stage) => {
  stage.onpointerup = (end) => {
    stage.onpointerup = null;
    const [across, down] = [end.clientX - start.clientX, end.clientY - start.clientY];
    if (Math.abs(across) > Math.max(SWIPE_PIXELS, Math.abs(down))) step(across < 0 ? 1 : -1);
  };
});
