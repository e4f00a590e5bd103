// An answer: where it came from, its chart and its rows.
import { Chart } from "./chart.js";
import { badge, button, byId, html, note, prose, quiet, show } from "./dom.js";
import { saveCSV, saveJSON } from "./export.js";
import { counted, duration, moment, percent } from "./format.js";
import { clipped, grid, pageOf, pager } from "./grid.js";
import { cellText, Numeral } from "./result.js";
import { chartable } from "./series.js";

let chart;

// showInstead puts something else where the answer was.
export function showInstead(...nodes) {
  chart?.close();
  chart = null;
  byId("result").hidden = false;
  byId("answer").replaceChildren(...nodes.filter(Boolean));
}

const unkept =
  "has no effect here, since each query has a session of its own. " +
  "End a query with `WITH ERROR` to set its error, and use `AT TIME ZONE` for local times.";

export function showAnswer(a) {
  if (a.command === "SET" || a.command === "RESET") return showInstead(note("warn", prose(`${a.command} ${unkept}`)));
  if (a.command) return showInstead(note("good", `${a.command} is done.`));
  const drawn = chartable(a) ? new Chart(a) : null,
    rows = html("div", {});
  showInstead(
    facts(a),
    origin(a),
    a.missed_groups > 0 &&
      note("warn", `${counted(a.missed_groups, "group has", "groups have")} more error than was asked for.`),
    !a.all_groups && note("warn", "The table may have groups that this answer lacks."),
    drawn?.element,
    rows,
  );
  chart = drawn;
  showRows(rows, a, 0);
}

function facts(a) {
  return html(
    "div",
    { class: "facts", role: "status" },
    badge(`route ${a.route.kind}`, `${a.route.kind} ${a.route.name}`),
    html("b", {}, a.exact ? "Exact" : `Estimated, with ${percent(a.confidence)} intervals`),
    html(
      "span",
      { class: "quiet" },
      `${counted(a.rows.length, "row")} in ${duration(a.elapsed_ms / 1000)}`,
      a.as_of_batch > 0 && `, as of ${moment(a.as_of_time)} UTC`,
    ),
    html(
      "span",
      { class: "end" },
      button("CSV", () => saveCSV(a), { "aria-label": "Export as CSV" }),
      button("JSON", () => saveJSON(a), { "aria-label": "Export as JSON" }),
    ),
  );
}

const origins = {
  totals: "It came from the exact totals that a sample keeps.",
  rollup: "It came from the groups that a rollup keeps.",
  sample: "It came from a sample of the rows.",
  mixed: "Part of it was read from the table.",
  base: "It was read from the table.",
};

function origin({ route, as_of_batch: batch }) {
  if (!batch) return null;
  const scanned = route.kind === "base" || route.kind === "mixed";
  return html(
    "details",
    { class: "origin quiet" },
    html(
      "summary",
      {},
      origins[route.kind],
      scanned && [" ", html("a", { href: "#workload" }, "See what would spare that")],
    ),
    quiet(`The router's reason: ${route.reason}`),
  );
}

function cell(a, row, i, widest) {
  const value = a.rows[row][i],
    [text, error] = cellText(a, row, i);
  if (value === null) return html("span", { class: "quiet" }, text);
  if (!(value instanceof Numeral)) return clipped(a.columns[i].name, text);
  const bound = a.bounds[row][i];
  const title = !bound ? value.text : bound[0] === null ? "Too few sampled rows to bound it" : bound.join(" to ");
  const side = widest && [" ", html("span", { class: "error quiet", "data-widest": widest }, error ?? "exact")];
  return html("span", { title }, text, side);
}

function showRows(place, a, page) {
  const rows = pageOf([...a.rows.keys()], page);
  const column = ({ name, numeric, estimated }, i) => {
    const errors = estimated ? rows.map((row) => cellText(a, row, i)[1] ?? "exact") : [];
    const widest = errors.sort((e, f) => f.length - e.length)[0];
    return [clipped("Column", name, 32), numeric ? "number" : "", (row) => cell(a, row, i, widest)];
  };
  show(
    place,
    grid("Rows of the answer", rows, ...a.columns.map(column)),
    pager(a.rows.length, page, (to) => showRows(place, a, to)),
  );
}
