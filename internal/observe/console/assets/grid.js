// Tables of items: their pages, their long cells, and the numbers at their edges.
import { button, byId, html } from "./dom.js";
import { count } from "./format.js";

export const pageRows = 25;

// grid takes columns of [heading, class, the cell of an item].
export function grid(label, items, ...columns) {
  const head = columns.map(([heading, kind]) => html("th", { class: kind, scope: "col" }, heading));
  const rowOf = (item) =>
    html(
      "tr",
      {},
      columns.map(([, kind, cell]) => html("td", { class: kind }, cell(item))),
    );
  return html(
    "div",
    { class: "scroll", tabindex: 0, role: "region", "aria-label": label },
    html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, items.map(rowOf))),
  );
}

export const lastPage = (total) => Math.max(0, Math.ceil(total / pageRows) - 1);
export const pageOf = (items, page) => items.slice(page * pageRows, (page + 1) * pageRows);

// pager calls go with a page, counted from 0.
export function pager(total, page, go) {
  const last = lastPage(total);
  if (!last) return null;
  // A button that is disabled in earnest would lose the keyboard's focus.
  const step = (sign, label, to) => {
    const idle = to === page || to < 0 || to > last;
    return button(sign, () => idle || go(to), { "aria-label": label, "aria-disabled": String(idle) });
  };
  const typed = ({ target }) => {
    const to = Math.min(last, Math.max(0, Math.trunc(target.value) - 1));
    target.value = to + 1;
    go(to);
  };
  const range = `${count(page * pageRows + 1)} to ${count(Math.min(total, (page + 1) * pageRows))} of ${count(total)}`;
  return html(
    "div",
    { class: "pager" },
    html("span", { class: "quiet" }, range),
    html(
      "span",
      { class: "end" },
      step("«", "First page", 0),
      step("‹", "Previous page", page - 1),
      html("input", { type: "number", min: 1, max: last + 1, value: page + 1, "aria-label": "Page", onchange: typed }),
      step("›", "Next page", page + 1),
      step("»", "Last page", last),
    ),
  );
}

// clipped gives a short text as it is, and a long one's start as a button that opens all of it.
export function clipped(title, text, most = 48) {
  if (text.length <= most && !text.includes("\n")) return text;
  const start = [...text.slice(0, 2 * most).replace(/\s+/g, " ")].slice(0, most).join("");
  return button(`${start}…`, () => open(title, text), { class: "long", "aria-haspopup": "dialog" });
}

function open(title, text) {
  byId("opened-title").textContent = title;
  byId("opened-text").textContent = text;
  byId("opened").showModal();
}

byId("close").onclick = () => byId("opened").close();

// A number that the edge of a scrolled table cuts would read as another. It is veiled until it is wholly in view.
function veilCutNumbers() {
  for (const scroller of document.querySelectorAll("main:not([hidden]) .scroll")) {
    const frame = scroller.getBoundingClientRect(),
      rows = [...scroller.querySelectorAll("tbody tr")];
    const places = [...scroller.querySelectorAll("th")].map((heading) => heading.getBoundingClientRect());
    places.forEach(({ left, right, width }, column) => {
      const cut = width <= frame.width && (left < frame.left - 4 || right > frame.right + 4);
      for (const row of rows)
        row.cells[column].toggleAttribute("data-cut", cut && row.cells[column].matches(".number"));
    });
  }
}

let frame;
function veilSoon() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(veilCutNumbers);
}

addEventListener("scroll", veilSoon, { capture: true, passive: true });
addEventListener("resize", veilSoon);
new MutationObserver(veilSoon).observe(document.body, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["hidden", "open"],
});
