// The editor is a textarea, which gives undo, selection and every input method. Its own text is transparent:
// a mirror under it shows the same text in colours, with the error's place marked.
import { byId, html } from "./dom.js";
import { keywords, tokenize } from "./sql.js";

export const box = byId("sql");
const mirror = byId("mirror");

// Past this, colouring at each key would be slow.
const mostColoured = 20_000;

function paint(marked) {
  const piece = ({ text, from, kind }) => {
    const keyword = kind === "word" && keywords.includes(text.toUpperCase());
    if (from === marked?.from) return html("mark", {}, text);
    return kind ? html("span", { class: keyword ? "keyword" : kind }, text) : text;
  };
  const sql = box.value;
  const plain = () => (marked ? [sql.slice(0, marked.from), piece(marked), sql.slice(marked.to)] : [sql]);
  // With the last line feed, a final empty line has a height.
  mirror.replaceChildren(...(sql.length > mostColoured ? plain() : tokenize(sql).map(piece)), "\n");
}

// markError marks a token until the next edit.
export function markError(token) {
  paint(token);
  box.ariaInvalid = String(Boolean(token));
  mirror.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

// replace edits as typing would, so that undo takes it back. Setting the value would clear the undo stack.
export function replace(from, to, text) {
  box.focus();
  box.setSelectionRange(from, to);
  document.execCommand("insertText", false, text);
}

// rectAt gives the place on the screen of the character at an offset.
export function rectAt(offset) {
  const walker = document.createTreeWalker(mirror, NodeFilter.SHOW_TEXT),
    range = new Range();
  while (walker.nextNode() && offset >= walker.currentNode.length) offset -= walker.currentNode.length;
  range.setStart(walker.currentNode, offset);
  range.setEnd(walker.currentNode, offset + 1);
  return range.getBoundingClientRect();
}

box.addEventListener("input", () => markError(undefined));
byId("undo").onclick = () => {
  box.focus();
  document.execCommand("undo");
};
paint();
