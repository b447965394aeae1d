// A search is its address. Every control asks for a change to that, and the server draws the rest.
//
// A change is made to the address last asked for, not to the one on show, so none is lost while
// an answer is on its way.

import { fetchPage, main, morph, notify } from "./page.js";

const LISTS = ["like", "unlike"];
const results = () => document.getElementById("results");
const shown = () => new URL(results().dataset.address, location); // the page's links start here
let wanted = null; // until it is shown
let latest = null; // the one request whose answer counts
let inHistory = location.search; // the viewer's entries in the history have this same address

function set(url, name, value) {
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
}

/** Given a list of ids and two edits of it, the list with the additions and removals of both. */
function merged(...texts) {
  const [before, one, other] = texts.map((text) => text.split(",").filter(Boolean));
  const stays = (id) => !before.includes(id) || (one.includes(id) && other.includes(id));
  return [...new Set([...one, ...other])].filter(stays).join();
}

/** A link's address with the changes made since it was drawn, but for those that it `decides`. */
export function upToDate(href, decides = []) {
  const url = new URL(href, location);
  if (!wanted) return url;
  const states = [shown(), wanted, url].map((each) => each.searchParams);
  for (const name of new Set(states.flatMap((state) => [...state.keys()]))) {
    if (decides.includes(name)) continue;
    const [before, asked, linked] = states.map((state) => state.get(name) ?? "");
    if (LISTS.includes(name)) set(url, name, merged(before, asked, linked));
    else if (linked === before) set(url, name, asked);
  }
  return url;
}

/** Like `upToDate`, on the way to another page: an answer that came now could cancel that. */
export function leavingFor(href, decides) {
  latest = null;
  return upToDate(href, decides);
}

/** Search again with some parameters changed; an empty one is removed. */
export function change(parameters) {
  const url = new URL(wanted ?? shown());
  for (const [name, value] of Object.entries(parameters)) set(url, name, value);
  return visit(url);
}

/** Show another state of this page. The browser's address follows, so Back and reload work. */
export async function visit(url) {
  const mine = (latest = {});
  wanted = url;
  main.ariaBusy = true;
  const page = await fetchPage(url, { evenIfRefused: true });
  if (mine !== latest) return;
  main.ariaBusy = null;
  if (!page) return notify("cbir does not answer, so these results are out of date. Is it running?");
  if (!page.getElementById("results")) return location.assign(url); // it says what is wrong
  const address = new URL(page.getElementById("results").dataset.address, location);
  if (address.href !== shown().href) history.pushState(null, "", address);
  inHistory = location.search;
  wanted = null;
  morph(main, page.querySelector("main"));
  document.getElementById("upload").action = address;
  if (results().getBoundingClientRect().top < 0) scrollTo(0, 0);
  document.dispatchEvent(new Event("visited"));
}

addEventListener("popstate", () => location.search !== inHistory && location.reload());
addEventListener("pageshow", (event) => event.persisted && wanted && visit(wanted));
