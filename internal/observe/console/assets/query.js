// The query box, and its answer with error bars.
import { badge, byId, grid, html, note, query, quiet, show, svg } from "./dom.js";
import { count, counted, duration, estimate, moment, percent } from "./format.js";

const maxRows = 200;
const box = byId("sql"), button = byId("run"), output = byId("answer");
let running = null;

// A JSON number can have more digits than a double, so its text is kept beside it.
class Numeral {
  constructor(value, text) { Object.assign(this, { value, text }); }
  valueOf() { return this.value; }
  toString() { return this.text; }
  toJSON() { return JSON.rawJSON?.(this.text) ?? this.value; }
}

function keepDigits(key, value, context) {
  return typeof value === "number" && Array.isArray(this) ? new Numeral(value, context?.source ?? String(value)) : value;
}

async function run() {
  if (running) return running.abort();
  if (!box.value.trim()) return box.focus();
  running = new AbortController();
  button.textContent = "Cancel";
  output.classList.add("waiting");
  try {
    show(output, draw(await query(box.value, running.signal, keepDigits)));
  } catch (error) {
    show(output, running.signal.aborted ? note("warn", "Cancelled.") : note("bad error", error.message));
  }
  running = null;
  button.textContent = "Run";
  output.classList.remove("waiting");
}

function draw(a) {
  if (!a.columns.length) return note("good", a.route.reason);
  const rows = a.rows.slice(0, maxRows).map((values, i) => values.map((value, column) => ({ value, bound: a.bounds[i][column] })));
  const estimated = a.columns.map((_, column) => rows.some((cells) => cells[column].bound));
  const numeric = a.columns.map((_, column) => rows.some((cells) => cells[column].value instanceof Numeral));
  // An exact answer does not tell keys from values, so its last number is the one drawn.
  const plotted = estimated.includes(true) ? estimated : numeric.map((_, column) => rows.length > 1 && column > 0 && column === numeric.lastIndexOf(true));
  const plot = plotted.filter(Boolean).length === 1 ? "plot wide" : "plot";
  const columns = a.columns.flatMap(({ name }, column) => {
    const cells = rows.map((row) => row[column]), scale = scaleOf(cells);
    return [
      [name, numeric[column] ? "number" : "", (row) => text(row[column])[0]],
      estimated[column] && ["", "side quiet", (row) => text(row[column])[1]],
      plotted[column] && ["", plot, (row) => bar(row[column], scale)],
    ].filter(Boolean);
  });
  return [
    html("div", { class: "facts" },
      badge(`route ${a.route.kind}`, `${a.route.kind} ${a.route.name}`),
      html("span", {}, a.exact ? "Exact" : `Estimated, with ${percent(a.confidence)} intervals`),
      html("span", { class: "quiet end" }, `${counted(a.rows.length, "row")} in ${duration(a.elapsed_ms / 1000)}`,
        a.as_of_batch > 0 && `, as of ${moment(a.as_of_time)} UTC`)),
    quiet(a.route.reason),
    grid(rows, ...columns),
    a.rows.length > maxRows && quiet(`Showing the first ${maxRows} of ${count(a.rows.length)} rows.`),
    a.missed_groups > 0 && note("warn", `${counted(a.missed_groups, "group misses", "groups miss")} the contract.`),
    !a.all_groups && quiet("The base table may have groups that this answer lacks."),
  ];
}

function text({ value, bound }) {
  if (value === null) return [html("span", { class: "quiet" }, "NULL")];
  if (bound && value instanceof Numeral) return estimate(+value, bound[0] && +bound[0], +bound[1]);
  return [typeof value === "object" && !(value instanceof Numeral) ? JSON.stringify(value) : String(value)];
}

// scaleOf maps a column's values and bounds to percentages. It takes in zero, where bars start.
function scaleOf(cells) {
  const ends = [0, ...cells.flatMap(({ value, bound }) => [value, ...(bound ?? [])]).filter((v) => v instanceof Numeral)];
  const low = Math.min(...ends), span = Math.max(...ends) - low || 1;
  return (v) => (100 * (v - low)) / span;
}

function bar({ value, bound }, scale) {
  if (!(value instanceof Numeral)) return null;
  const at = (v) => `${scale(v)}%`;
  const line = (kind, x1, x2, y1, y2) => svg("line", { class: kind, x1, x2, y1, y2 });
  const thin = bound?.[0] === null;
  return svg("svg", { role: "img" },
    svg("title", {}, !bound ? "exact" : thin ? "too few sampled rows to bound it" : `${bound[0]} to ${bound[1]}`),
    svg("rect", { class: "pale", x: at(Math.min(0, value)), width: `${Math.abs(scale(value) - scale(0))}%`, y: 1, height: 14, rx: 2 }),
    thin && line("whisker unbounded", "0%", "100%", 8, 8),
    bound && !thin && svg("g", { class: "interval" }, line("whisker", at(bound[0]), at(bound[1]), 8, 8), bound.map((v) => line("whisker", at(v), at(v), 4, 12))),
    bound && svg("circle", { class: "solid", cx: at(value), cy: 8, r: 2.5 }));
}

// suggest offers queries that suit the first sample.
export function suggest({ tables, samples }) {
  const quoted = (name) => `"${name.replaceAll('"', '""')}"`;
  const sample = samples[0], table = quoted((sample ?? { table: tables[0].name }).table);
  const keys = (sample?.qcs ?? []).slice(0, 1), measure = sample?.measures[0];
  const top = (...values) => `SELECT ${[...keys, ...values].join(", ")}\nFROM ${table}` + (keys.length ? "\nGROUP BY 1 ORDER BY 2 DESC LIMIT 10" : "");
  const offers = [
    ["Counts", top("count(*) AS n")],
    measure && ["Percentiles", top("count(*) AS n", `quantile_cont(${quoted(measure)}, 0.9) AS p90`) + "\nWITH ERROR"],
    ["Rows", `SELECT * FROM ${table} LIMIT 10`],
  ].filter(Boolean);
  const choose = (sql) => () => {
    box.value = sql;
    if (!running) run();
  };
  show(byId("suggestions"), offers.map(([label, sql]) => html("button", { title: sql, click: choose(sql) }, label)));
}

button.addEventListener("click", run);
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !running) run();
});
