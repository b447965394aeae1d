// Fetching pages, and changing this one into another without losing focus or what was typed.

export const main = document.querySelector("main");

/** Listen on the document, so that the handler also serves elements that come later. */
export function on(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handler(event, target);
  });
}

/** Whether a click is meant for this tab. */
export const isPlain = (click) => !(click.ctrlKey || click.metaKey || click.shiftKey);

/** The document at an address, or null if the server does not give it. */
export async function fetchPage(url) {
  try {
    const response = await fetch(url);
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch {
    return null;
  }
}

export function notify(text) {
  const notice = Object.assign(document.createElement("p"), {
    className: "fades",
    textContent: text,
  });
  document.getElementById("notices").replaceChildren(notice);
}

/** Make `node` like `model`, keeping every element that both have in the same place. */
export function morph(node, model) {
  if (node.nodeName !== model.nodeName || node.id !== model.id) return node.replaceWith(model);
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return;
  }
  const value = model.value;
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    const wanted = model.getAttribute(name);
    if (name === "open" || node.getAttribute(name) === wanted) continue;
    if (wanted === null) node.removeAttribute(name);
    else node.setAttribute(name, wanted);
  }
  const [children, models] = [[...node.childNodes], [...model.childNodes]];
  models.forEach((child, index) =>
    children[index] ? morph(children[index], child) : node.append(child),
  );
  children.slice(models.length).forEach((child) => child.remove());
  const typing = node === document.activeElement && node.matches("[type=date], [type=number]");
  if (node.matches("select, input:not([type=file], [type=radio])") && !typing) node.value = value;
}

let shown = location.search;
let latest = null;

/** Go to another state of this search page. The address follows, so back and reload work. */
export async function visit(url) {
  const mine = (latest = {});
  main.setAttribute("aria-busy", "true");
  const page = await fetchPage(url);
  if (mine !== latest) return;
  if (!page) {
    main.removeAttribute("aria-busy");
    return location.assign(url); // the page there says what is wrong
  }
  history.pushState(null, "", url);
  shown = location.search;
  morph(main, page.querySelector("main"));
  document.getElementById("upload").action = page.getElementById("upload").getAttribute("action");
  document.dispatchEvent(new Event("visited"));
}

/** Visit this search with some parameters changed; an empty one is removed. */
export function change(parameters) {
  const url = new URL(location);
  for (const [name, value] of Object.entries({ ...parameters, offset: "" })) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return visit(url);
}

/** Run now, and again after every visit. */
export function onEveryVisit(handler) {
  handler();
  document.addEventListener("visited", handler);
}

addEventListener("popstate", () => location.search !== shown && location.reload());
