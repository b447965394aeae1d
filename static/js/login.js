// Back shows a page from the browser's memory, even after Log out. Ask whether it still may.

addEventListener("pageshow", async (event) => {
  const [arrival] = performance.getEntriesByType("navigation");
  if (!event.persisted && arrival?.type !== "back_forward") return;
  const source = document.getElementById("activity").dataset.source;
  const response = await fetch(source).catch(() => null);
  if (response?.status === 401) location.reload();
});
