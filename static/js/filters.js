// The controls of a search. A method or a filter applies as soon as it is chosen.

import { change, leavingFor, upToDate, visit } from "./address.js";
import { isPlain, on } from "./page.js";

const STEP = 0.1; // bits of entropy to a bar of the plot
const OF_THE_PICTURE = ["region", "colors", "like", "unlike"];

/** Each field applies by itself, so one that is half filled in holds up no other. */
function apply(field) {
  if (!field.validity.valid || field.value === field.defaultValue) return;
  if (field.matches("input")) field.defaultValue = field.value;
  change({ [field.name]: field.value });
}

// A date reports a change at each digit. One that is typed waits for its year to be complete,
// for Enter, or for the focus to leave; one from the calendar applies at once.
let typing = null; // what was in a date's field before the latest key
on("keydown", "#filters [type=date]", (event, { validity }) => {
  typing = { yearBegun: validity.rangeUnderflow };
});
on("keyup", "#filters [type=date]", () => (typing = null));
on("focusout", "#filters [type=date]", (event, field) => {
  typing = null;
  apply(field);
});

on("change", "#filters [name]", (event, field) => {
  if (!typing || typing.yearBegun) apply(field);
});
on("change", "#window [type=range]", (event, slider) => apply(slider.form.elements.epsilon));

on("submit", "#filters", (event, form) => {
  event.preventDefault();
  form.querySelectorAll("input[name]").forEach(apply);
});

on("click", "[data-stay], #filters a, .examples a, .query p a", (event, link) => {
  if (!isPlain(event)) return;
  event.preventDefault();
  visit(upToDate(link.href, link.closest("[data-decides]")?.dataset.decides.split(" ")));
});

// These leave the page, and take along what was set a moment ago.
on("click", "#results .picture", (event, link) => {
  if (isPlain(event)) link.href = leavingFor(link.href, OF_THE_PICTURE);
});
on("submit", "#words", (event, form) => {
  event.preventDefault();
  const url = `${form.action}?${new URLSearchParams(new FormData(form))}`;
  location.assign(leavingFor(url, ["by", "measure", "joint", "epsilon"]));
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
