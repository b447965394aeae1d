// Back shows a page from the browser's memory, even after Log out. Ask whether it still may.

import { onReturn } from "./page.js";

onReturn(async () => {
  const source = document.getElementById("activity").dataset.source;
  const response = await fetch(source).catch(() => null);
  if (response?.status === 401) location.reload();
});
