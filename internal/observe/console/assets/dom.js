// Elements are built from nodes and strings, and a string is always text.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const byId = (id) => document.getElementById(id);

// show leaves alone what has not changed, so that text stays selected.
export function show(parent, ...children) {
  const nodes = [...html("div", {}, children).childNodes];
  if (nodes.length !== parent.childNodes.length || nodes.some((node, i) => !node.isEqualNode(parent.childNodes[i]))) parent.replaceChildren(...nodes);
}

export const quiet = (...text) => html("p", { class: "quiet" }, text);
export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);
export const note = (tone, text) => text && html("p", { class: `note ${tone}` }, text);

const tones = { running: "good", ready: "good", stopped: "bad", over_limit: "bad" };
export const toneOf = (state) => tones[state] ?? "warn";
export const stateBadge = (state) => badge(toneOf(state), state.replace("_", " "));

// grid takes columns of [heading, class, the cell of an item].
export function grid(items, ...columns) {
  return html("div", { class: "scroll" }, html("table", {},
    html("thead", {}, html("tr", {}, columns.map(([heading, kind]) => html("th", { class: kind }, heading)))),
    html("tbody", {}, items.map((item) => html("tr", {}, columns.map(([, kind, cell]) => html("td", { class: kind }, cell(item))))))));
}

// ask fails with the daemon's own message and code.
export async function ask(path, options = {}, reviver) {
  // Taken from the origin, since fetch refuses a URL that has kept the user and password of the address bar.
  const response = await fetch(new URL(path, location.origin + location.pathname), options);
  const body = JSON.parse(await response.text(), reviver);
  if (!response.ok) throw Object.assign(new Error(body.error.message), { code: body.error.code });
  return body;
}

export const query = (sql, signal, reviver) =>
  ask("v1/query", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ sql }), signal }, reviver);
