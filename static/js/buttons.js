// Buttons that ask first, and the one that copies a path.

import { on } from "./page.js";

on("submit", "[data-confirm]", (event, form) => {
  if (!confirm(form.dataset.confirm)) event.preventDefault();
});

on("click", "[data-copy]", async (event, button) => {
  const path = button.previousElementSibling;
  const label = button.querySelector("span");
  try {
    await navigator.clipboard.writeText(path.textContent);
    label.textContent = "Copied";
  } catch {
    // Pages served over plain HTTP on a network have no navigator.clipboard.
    getSelection().selectAllChildren(path);
    label.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
});
