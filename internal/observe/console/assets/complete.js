// Completion of the word at the editor's caret.
import { byId, html, show } from "./dom.js";
import { box, rectAt, replace } from "./editor.js";
import { functions, keywords, tokenize, unquoted } from "./sql.js";

const mostOffers = 8;
const list = byId("completions");
let relations = [];

// menu is null while the list is closed. Its moved is true once an arrow key has chosen an offer.
let menu = null;

export function completeFrom(overview) {
  relations = overview.relations;
}

// candidates gives what can follow some tokens, the likeliest first, each as its text and what it is.
function candidates(before) {
  const previous = before.at(-1)?.text.toLowerCase(),
    words = new Set(tokenize(box.value).map((t) => unquoted(t.text)));
  const lastPart = (r) => (r.system ? r.name.split(".")[1] : r.name);
  const tables = relations.map((r) => [r.name, "table"]);
  if (previous === "from" || previous === "join") return tables;
  if (previous === "." && before.at(-2)?.text === "stratad") {
    return relations.filter((r) => r.system).map((r) => [lastPart(r), "table"]);
  }
  const named = relations.filter((r) => words.has(unquoted(lastPart(r))) && (!r.system || words.has("stratad")));
  const columns = (named.length ? named : relations.filter((r) => !r.system)).flatMap((r) =>
    r.columns.map((c) => [c.name, c.type.toLowerCase()]),
  );
  if (previous === ".") return columns;
  return [...columns, ...keywords.map((k) => [k, ""]), ...functions.map((f) => [`${f}(`, "function"]), ...tables];
}

// offer opens the list. Unless asked for, it waits for a letter or a dot.
function offer(asked) {
  const to = box.selectionStart,
    before = tokenize(box.value.slice(0, to)),
    last = before.at(-1);
  const typed = last?.kind === "word" || last?.kind === "quoted" ? before.pop() : { text: "", from: to };
  const inside = ["string", "comment", "numeral"].includes(last?.kind);
  if (inside || !(asked || typed.text || last?.text === ".")) return close();
  const start = unquoted(typed.text);
  const found = [...new Map(candidates(before.filter((t) => t.text.trim())))].filter(([text]) =>
    unquoted(text).startsWith(start),
  );
  if (!found.length || (!asked && found.some(([text]) => text.toLowerCase() === typed.text.toLowerCase())))
    return close();
  menu = { from: typed.from, to, offers: found.slice(0, mostOffers), chosen: 0, moved: asked };
  draw();
}

function draw() {
  // The press must not take the focus from the editor.
  const option = ([text, kind], i) =>
    html(
      "li",
      {
        id: `completion-${i}`,
        role: "option",
        "aria-selected": String(i === menu.chosen),
        onpointerdown: (event) => event.preventDefault(),
        onclick: () => accept(i),
      },
      html("code", {}, text),
      html("span", { class: "quiet" }, kind),
    );
  show(list, menu.offers.map(option));
  list.hidden = false;
  box.setAttribute("aria-activedescendant", `completion-${menu.chosen}`);
  const word = rectAt(menu.from),
    editor = byId("editor").getBoundingClientRect();
  list.style.top = `${word.bottom - editor.top + 4}px`;
  list.style.left = `${Math.max(0, Math.min(word.left - editor.left - 9, editor.width - list.offsetWidth))}px`;
}

function close() {
  menu = null;
  list.hidden = true;
  box.removeAttribute("aria-activedescendant");
}

function accept(i) {
  const { from, to, offers } = menu;
  replace(from, to, offers[i][0]);
  close();
}

function move(by) {
  menu.chosen = (menu.chosen + by + menu.offers.length) % menu.offers.length;
  menu.moved = true;
  draw();
}

// actionOf gives what a key does to the list, if anything. Enter starts a new line unless an offer was chosen.
function actionOf({ key, ctrlKey, metaKey, shiftKey, isComposing }) {
  if (key === " " && ctrlKey) return () => offer(true);
  if (!menu || ctrlKey || metaKey || shiftKey || isComposing) return undefined;
  if (key === "Tab" || (key === "Enter" && menu.moved)) return () => accept(menu.chosen);
  return { ArrowDown: () => move(1), ArrowUp: () => move(-1), Escape: close }[key];
}

box.addEventListener("keydown", (event) => {
  const action = actionOf(event);
  if (!action) return close();
  event.preventDefault();
  action();
});
box.addEventListener("input", ({ inputType, data }) => {
  const typing = (inputType === "insertText" && data?.length === 1) || inputType === "insertCompositionText";
  return typing ? offer(false) : close();
});
box.addEventListener("blur", close);
box.addEventListener("pointerdown", close);
