// Elements are built from nodes and strings, and a string is always text.

// A handler is a property, such as onclick, so that morph can move it to the element that stays.
const events = ["onclick", "onchange", "onpointerdown", "onpointerenter", "onpointerleave", "onkeydown", "onblur"];

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (events.includes(name)) element[name] = value;
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const byId = (id) => document.getElementById(id);

// show changes only what differs, so that a refresh keeps scroll, focus, selection and what was unfolded.
export function show(parent, ...children) {
  morphChildren(parent, html("div", {}, children));
}

function morphChildren(old, next) {
  const wanted = [...next.childNodes];
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
  wanted.forEach((node, i) => {
    const present = old.childNodes[i];
    if (!present) old.append(node);
    else if (present.nodeName !== node.nodeName || present.dataset?.key !== node.dataset?.key)
      present.replaceWith(node);
    else morph(present, node);
  });
}

// The reader, and not the data, decides these.
const readersOwn = ["open", "data-cut"];

function morph(old, next) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (readersOwn.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
    if (name === "value") old.value = value;
  }
  for (const name of events) old[name] = next[name];
  morphChildren(old, next);
}

export const quiet = (...text) => html("p", { class: "quiet" }, text);
export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);
export const note = (tone, ...text) => text[0] && html("p", { class: `note ${tone}` }, text);
export const button = (label, onclick, attributes = {}) => html("button", { onclick, ...attributes }, label);

// prose sets what stands between backticks as code.
export const prose = (text) => text.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part));

const tones = { running: "good", ready: "good", stopped: "bad", over_limit: "bad" };
export const toneOf = (state) => tones[state] ?? "warn";
export const stateBadge = (state) => badge(toneOf(state), state.replace("_", " "));
