// The queries that were run in this browser, and the drafts that something else replaced.
import { button, byId, html, quiet, show } from "./dom.js";

const key = "stratad.history",
  mostEntries = 100,
  longestStored = 20_000;
let entries = [],
  choose;

// A browser may refuse storage, or have it full. The history then lasts as long as the page.
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    console.warn("The history is not stored:", error);
  }
}

const load = () =>
  withStorage((storage) => {
    entries = JSON.parse(storage.getItem(key)) ?? [];
  });

function keep(next) {
  entries = next;
  withStorage((storage) => storage.setItem(key, JSON.stringify(entries.filter((e) => e.sql.length <= longestStored))));
  draw();
}

export function remember(sql, outcome) {
  keep([{ sql, outcome, time: Date.now() }, ...entries.filter((e) => e.sql !== sql)].slice(0, mostEntries));
}

export const remembered = (sql) => entries.some((e) => e.sql === sql);

function draw() {
  const when = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  const entry = ({ sql, outcome, time }) =>
    button(
      [
        html("code", {}, sql.slice(0, 300).replace(/\s+/g, " ")),
        html("span", { class: "quiet" }, `${when.format(time)}, ${outcome}`),
      ],
      () => choose(sql),
    );
  show(
    byId("history"),
    entries.length ? entries.map(entry) : quiet("Queries that you run are kept here, in this browser."),
  );
  byId("forget").hidden = !entries.length;
}

export function startHistory(chosen) {
  choose = chosen;
  load();
  draw();
  byId("forget").onclick = () => keep([]);
  // Another tab has changed it.
  addEventListener("storage", () => {
    load();
    draw();
  });
}
