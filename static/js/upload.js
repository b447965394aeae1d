// A picture that is chosen, dropped anywhere or pasted starts a search.

import { leavingFor } from "./address.js";
import { notify, on } from "./page.js";
import { leaveViewer } from "./viewer.js";

const veil = document.getElementById("veil");
let depth = 0; // how many nested elements a drag has entered
let fromThisPage = false;

function showVeil(text) {
  veil.hidden = !text;
  veil.querySelector("span").textContent = text;
}

async function search(file) {
  const form = document.getElementById("upload");
  if (file.size >= form.dataset.maxBytes) return notify(form.dataset.tooLarge);
  document.activeElement.blur(); // which applies what was typed there
  form.action = leavingFor(form.action);
  const transfer = new DataTransfer();
  transfer.items.add(file);
  form.elements.image.files = transfer.files;
  showVeil("Searching…");
  await leaveViewer();
  form.submit();
}

const hasFiles = (event) => !fromThisPage && event.dataTransfer.types.includes("Files");

on("change", "#image", (event, input) => input.files.length && search(input.files[0]));

addEventListener(
  "paste",
  (event) => event.clipboardData.files.length && search(event.clipboardData.files[0]),
);

addEventListener("dragstart", () => (fromThisPage = true));
addEventListener("dragend", () => (fromThisPage = false));
addEventListener(
  "dragenter",
  (event) => hasFiles(event) && ++depth && showVeil("Drop it to find similar photos"),
);
addEventListener("dragleave", (event) => hasFiles(event) && --depth <= 0 && showVeil(""));
addEventListener("dragover", (event) => fromThisPage || event.preventDefault());
addEventListener("drop", (event) => {
  if (fromThisPage || (!hasFiles(event) && event.target.matches("input"))) return;
  event.preventDefault();
  depth = 0;
  showVeil("");
  const [file] = event.dataTransfer.files;
  if (event.dataTransfer.items[0]?.webkitGetAsEntry?.()?.isDirectory) {
    notify("That is a folder. Drop one picture, or add the folder under Admin.");
  } else if (file) {
    search(file);
  } else {
    notify("That was not a picture file. Copy the picture and paste it here instead.");
  }
});

// The back button restores a page as it was left.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  showVeil("");
  document.getElementById("upload").reset();
});
