// Working down the list of duplicates: keys, and the notice with Undo.

import { on } from "./page.js";

const groups = () => [...document.querySelectorAll("[data-group]")];

/** The group with the focus, or else the only one. A key must never choose in an unmarked one. */
const currentGroup = () =>
  document.activeElement.closest("[data-group]") ?? document.getElementById("group");

function step(direction) {
  const all = groups();
  const current = currentGroup();
  const next = current
    ? all[all.indexOf(current) + direction]
    : all.find((group) => group.getBoundingClientRect().top > 0);
  if (next) return focus(next);
  const page = document.querySelector(`.pager [rel=${direction > 0 ? "next" : "prev"}]`);
  if (page) location.assign(`${page.href}#group-0`);
}

function focus(group) {
  group.focus({ preventScroll: true, focusVisible: true });
  group.scrollIntoView({ block: "nearest" });
}

addEventListener("keydown", (event) => {
  const busy = document.querySelector("dialog[open]") || event.target.matches("input, select");
  if (!document.querySelector(".choosing") || busy) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  if (event.repeat) return;
  const selector = key === "u" ? "#undo button" : `[data-shortcut="${CSS.escape(key)}"]`;
  const onPage = [...document.querySelectorAll(selector)];
  onPage.find((button) => [null, currentGroup()].includes(button.closest("[data-group]")))?.click();
});

on("click", "#undo a", (event, close) => {
  event.preventDefault();
  history.replaceState(null, "", close.href + location.hash);
  close.parentElement.remove();
});
