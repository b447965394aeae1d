// Applies a method or a filter as soon as it is chosen.

import { change, isPlain, on, visit } from "./page.js";

const STEP = 0.1; // bits of entropy to a bar of the plot

function apply(form) {
  if (form.checkValidity()) change(Object.fromEntries(new FormData(form)));
}

on("click", "[data-stay], #filters a, .examples a, .query p a", (event, link) => {
  if (!isPlain(event)) return;
  event.preventDefault();
  visit(link.href);
});

on("change", "#filters", (event, form) => apply(form));

on("submit", "#filters", (event, form) => {
  event.preventDefault();
  apply(form);
});

// While the slider moves, the plot and an estimate follow it; its far end is "off".
on("input", "#window [type=range]", (event, slider) => {
  const plot = slider.closest("#window");
  const off = slider.value === slider.max;
  const [center, reach] = [parseFloat(plot.dataset.center), off ? 9 : slider.valueAsNumber];
  slider.form.elements.epsilon.value = off ? "" : slider.value;
  if (Number.isNaN(center)) return;
  plot.querySelector("rect").setAttribute("x", center - reach);
  plot.querySelector("rect").setAttribute("width", 2 * reach);
  const left = plot.dataset.counts.split(",").reduce((sum, count, bar) => {
    const overlap =
      Math.min((bar + 1) * STEP, center + reach) - Math.max(bar * STEP, center - reach);
    return sum + (count * Math.max(overlap, 0)) / STEP;
  }, 0);
  plot.querySelector("output").textContent =
    `Leaves about ${Math.round(left).toLocaleString("en")} photos.`;
});
