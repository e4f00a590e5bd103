// The tables' columns beside the editor, and queries to start from.
import { button, byId, html, show } from "./dom.js";
import { box, replace } from "./editor.js";
import { compact } from "./format.js";
import { load, run } from "./query.js";
import { unquoted } from "./sql.js";

// chosen names the table that the suggestions are for.
let chosen;

export function showSchema(overview) {
  const insert = (text) => () => replace(box.selectionStart, box.selectionEnd, text);
  const column = (c) =>
    button([html("code", {}, c.name), html("span", { class: "quiet" }, c.type.toLowerCase())], insert(c.name));
  const tables = overview.relations.filter((r) => !r.system);
  const relation = (r) => {
    const status = overview.tables.find((t) => unquoted(t.name) === unquoted(r.name));
    return html(
      "details",
      { "data-key": r.name, open: tables.slice(0, 2).includes(r) },
      html(
        "summary",
        {},
        html("code", {}, r.name),
        status && html("span", { class: "quiet" }, `${compact(status.rows)} rows`),
      ),
      r.columns.map(column),
    );
  };
  show(
    byId("schema"),
    tables.map(relation),
    html(
      "details",
      { class: "system" },
      html("summary", { class: "quiet" }, "The daemon's own"),
      overview.relations.filter((r) => r.system).map(relation),
    ),
  );
  showSuggestions(overview, tables);
}

function showSuggestions(overview, tables) {
  const table = tables.find((r) => r.name === chosen) ?? tables[0];
  if (!table) return show(byId("suggestions"));
  const onchange = ({ target }) => {
    chosen = target.value;
    showSuggestions(overview, tables);
  };
  const sample = overview.samples.find((s) => !s.auto && unquoted(s.table) === unquoted(table.name));
  const take = (sql) => () => {
    load(sql);
    run();
  };
  show(
    byId("suggestions"),
    html("span", { class: "quiet" }, "Try"),
    tables.length > 1 &&
      html(
        "select",
        { "aria-label": "Table to try", onchange },
        tables.map((r) => html("option", { selected: r === table }, r.name)),
      ),
    suggestions(table, sample).map(([label, sql]) => button(label, take(sql), { title: sql })),
  );
}

function suggestions({ name, columns }, sample) {
  const first = (types) => columns.find((c) => types.test(c.type) && !/(^|_)id$/.test(c.name))?.name;
  const time = first(/^(DATE|TIMESTAMP)/),
    key = sample?.qcs[0] ?? first(/^VARCHAR$/);
  const declared = columns.find((c) => unquoted(c.name) === sample?.measures[0]?.toLowerCase())?.name;
  const measure = declared ?? first(/^(DOUBLE|FLOAT|DECIMAL)/) ?? first(/^(INTEGER|BIGINT)$/);
  const values = `count(*) AS n${measure ? `, avg(${measure}) AS mean` : ""}`;
  return [
    time && ["Trend", `SELECT date_trunc('day', ${time}) AS day, ${values}\nFROM ${name}\nGROUP BY 1 ORDER BY 1`],
    key && ["Top groups", `SELECT ${key}, ${values}\nFROM ${name}\nGROUP BY 1 ORDER BY 2 DESC LIMIT 20`],
    ["Rows", `SELECT * FROM ${name} LIMIT 100`],
  ].filter(Boolean);
}
