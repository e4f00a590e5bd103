// A card for each sample: its strata, its size against its budget, and its audit.
import { latestOnly } from "./daemon.js";
import { byId, html, note, quiet, show, stateBadge, svg, toneOf } from "./dom.js";
import { count, counted, percent } from "./format.js";
import { clipped, grid, lastPage, pager } from "./grid.js";
import { strataChart } from "./strata.js";

// Listing a sample's strata is work for the daemon, so they are fetched less often than the figures.
const strataEvery = 5000;
const cards = new Map();

export function showSamples(samples) {
  for (const [name, card] of cards) {
    if (samples.some((s) => s.name === name)) continue;
    card.element.remove();
    cards.delete(name);
  }
  for (const s of samples) {
    if (!cards.has(s.name)) {
      cards.set(s.name, new Card(s.name));
      byId("samples").append(cards.get(s.name).element);
    }
    cards.get(s.name).update(s);
  }
}

class Card {
  #path;
  #version;
  #fetched = -Infinity;
  #page = 0;
  #askChart = latestOnly();
  #askList = latestOnly();
  #head = html("h2", {});
  #chart = html("div", { class: "strata" });
  #foot = html("div", {});
  #find = html("input", { type: "search", placeholder: "Find a stratum", "aria-label": "Find a stratum" });
  #list = html("div", {});
  #all = html("details", { class: "all" }, html("summary", {}, "All strata"), this.#find, this.#list);
  element = html("section", {}, this.#head, this.#chart, this.#foot, this.#all);

  constructor(name) {
    this.#path = `console/strata/${encodeURIComponent(name)}`;
    this.#all.ontoggle = () => this.#showList(this.#page);
    this.#find.oninput = () => this.#showList(0);
  }

  update(s) {
    const by = s.qcs.length > 0 && [" by ", html("code", {}, s.qcs.join(", "))];
    show(
      this.#head,
      s.name,
      html("span", { class: "quiet" }, `${percent(s.fraction)} sample of ${s.table}`, by),
      html("span", { class: "end" }, stateBadge(s.state)),
    );
    show(
      this.#foot,
      html("div", { class: "gauges" }, budget(s), audit(s.audit)),
      note(toneOf(s.state), s.reason),
      s.warnings.map((text) => note("warn", text)),
    );
    const version = `${s.as_of_rows} ${s.rows} ${s.builds} ${this.#chart.clientWidth}`;
    if (version === this.#version || performance.now() - this.#fetched < strataEvery) return;
    this.#version = version;
    this.#fetched = s.strata ? performance.now() : -Infinity;
    this.#showChart();
    this.#showList(this.#page);
  }

  async #showChart() {
    try {
      const bars = await this.#askChart(this.#path);
      if (bars) show(this.#chart, bars.length ? strataChart(bars, this.#chart) : quiet("No rows yet."));
    } catch (error) {
      this.#version = undefined;
      show(this.#chart, note("bad", error.message));
    }
  }

  async #showList(page) {
    if (!this.#all.open) return;
    this.#page = page;
    try {
      const found = await this.#askList(`${this.#path}/list?${new URLSearchParams({ page, find: this.#find.value })}`);
      if (!found) return;
      if (page > lastPage(found.total)) return this.#showList(lastPage(found.total));
      show(
        this.#list,
        found.total ? strataGrid(found.strata) : quiet("No stratum has that in its name."),
        pager(found.total, page, (to) => this.#showList(to)),
      );
    } catch (error) {
      this.#version = undefined;
      show(this.#list, note("bad", error.message));
    }
  }
}

const strataGrid = (strata) =>
  grid(
    "Strata",
    strata,
    ["Stratum", "", (b) => clipped("Stratum", b.label, 32)],
    ["Rows", "number", (b) => count(b.rows)],
    ["Kept", "number", (b) => count(b.kept)],
    ["Rate", "number", (b) => percent(b.kept / b.rows)],
  );

function gauge(kind, label, figure, share, detail, mark) {
  const across = (part) => `${100 * Math.min(1, part)}%`;
  return html(
    "div",
    { class: kind },
    label,
    html("b", {}, figure),
    svg(
      "svg",
      { "aria-hidden": true },
      svg("rect", { class: "track", width: "100%", height: 6, rx: 3 }),
      svg("rect", { class: "level", width: across(share), height: 6, rx: 3 }),
      mark && svg("line", { class: "aim", x1: across(mark), x2: across(mark), y1: -2, y2: 8 }),
    ),
    quiet(detail),
  );
}

function budget(s) {
  const share = s.budget ? s.rows / s.budget : 0,
    detail = `${count(s.rows)} of ${counted(s.budget, "row")}`;
  return gauge(`budget ${share > 1.02 ? "warn" : "accent"}`, "Budget used", percent(share), share, detail);
}

function audit(a) {
  if (!a?.estimates) return gauge("audit", "Audit coverage", "–", 0, "No estimate has been audited yet");
  // Low only where chance does not explain it: the rule of the daemon's own warning.
  const chance = 3 * Math.sqrt((a.confidence * (1 - a.confidence)) / a.estimates);
  const low = a.estimates >= 30 && a.coverage < a.confidence - 0.05 - chance;
  return gauge(
    `audit ${low ? "bad" : "accent"}`,
    "Audit coverage",
    percent(a.coverage),
    a.coverage,
    `${count(a.covered)} of ${counted(a.estimates, "interval")} held; aim ${percent(a.confidence)}`,
    a.confidence,
  );
}
