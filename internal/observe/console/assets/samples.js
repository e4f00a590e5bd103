// A card for each sample: its strata, its size against its budget, and its audit.
import { ask, byId, html, note, quiet, show, stateBadge, svg, toneOf } from "./dom.js";
import { compact, count, counted, percent } from "./format.js";

// Listing a sample's strata is work for the daemon, so a chart is redrawn less often than the figures.
const chartEvery = 5000;
const cards = new Map();

export function showSamples(samples) {
  for (const [name, card] of cards) {
    if (samples.some((s) => s.name === name)) continue;
    card.section.remove();
    cards.delete(name);
  }
  return Promise.all(samples.map(update));
}

async function update(s) {
  if (!cards.has(s.name)) {
    const [head, chart, foot] = [html("h2", {}), html("div", { class: "chart" }), html("div", {})];
    cards.set(s.name, { head, chart, foot, drawn: -Infinity, section: byId("samples").appendChild(html("section", {}, head, chart, foot)) });
  }
  const card = cards.get(s.name), version = `${s.as_of_rows} ${s.rows} ${s.builds} ${card.chart.clientWidth}`;
  show(card.head, s.name,
    html("span", { class: "quiet" }, `${percent(s.fraction)} sample of ${s.table}`, s.qcs.length > 0 && [" by ", html("code", {}, s.qcs.join(", "))]),
    html("span", { class: "end" }, stateBadge(s.state)));
  show(card.foot, html("div", { class: "gauges" }, budget(s), audit(s.audit)), note(toneOf(s.state), s.reason), s.warnings.map((text) => note("warn", text)));
  if (version === card.version || performance.now() - card.drawn < chartEvery) return;
  const bars = await ask(`console/strata/${encodeURIComponent(s.name)}`);
  Object.assign(card, { version, drawn: bars.length ? performance.now() : -Infinity });
  card.chart.replaceChildren(...(bars.length ? chart(bars, card.chart.clientWidth) : [quiet("No rows yet.")]));
}

function gauge(kind, label, figure, share, detail, mark) {
  const across = (part) => `${100 * Math.min(1, part)}%`;
  return html("div", { class: kind }, label, html("b", {}, figure),
    svg("svg", {}, svg("rect", { class: "track", width: "100%", height: 6, rx: 3 }), svg("rect", { class: "level", width: across(share), height: 6, rx: 3 }),
      mark && svg("line", { class: "whisker", x1: across(mark), x2: across(mark), y1: -2, y2: 8 })),
    quiet(detail));
}

function budget(s) {
  const share = s.budget ? s.rows / s.budget : 0;
  return gauge(`budget ${share > 1.02 ? "warn" : "accent"}`, "Budget used", percent(share), share, `${count(s.rows)} of ${counted(s.budget, "row")}`);
}

function audit(a) {
  if (!a?.estimates) return gauge("audit", "Audit coverage", "–", 0, "No estimate has been audited yet");
  // Low only where chance does not explain it: the rule of the daemon's own warning.
  const low = a.estimates >= 30 && a.coverage < a.confidence - 0.05 - 3 * Math.sqrt((a.confidence * (1 - a.confidence)) / a.estimates);
  return gauge(`audit ${low ? "bad" : "accent"}`, "Audit coverage", percent(a.coverage), a.coverage,
    `${count(a.covered)} of ${counted(a.estimates, "interval")} held; aim ${percent(a.confidence)}`, a.confidence);
}

// logAxis spans the powers of ten from 10^low to 10^high.
function logAxis(low, high, top, bottom) {
  const y = (v) => bottom - ((bottom - top) * (Math.max(low, Math.log10(v)) - low)) / (high - low);
  const step = Math.ceil(((high - low) * 18) / (bottom - top)), ticks = [];
  for (let power = high; power >= low; power -= step) ticks.push(10 ** power);
  return { y, ticks, bottom };
}

// chart draws sizes above and rates below, over the same strata.
function chart(bars, width) {
  const left = 40, height = 212, slot = (width - left) / bars.length, thickness = Math.min(44, slot > 4 ? slot * 0.8 : slot);
  const rateOf = (b) => b.kept / b.rows, middle = (i) => left + (i + 0.5) * slot, strata = bars.at(-1).rank;
  const sizes = logAxis(0, Math.max(1, Math.ceil(Math.log10(bars[0].rows))), 5, 128);
  const rates = logAxis(Math.min(-1, Math.floor(Math.log10(Math.min(1, ...bars.map(rateOf).filter(Boolean))))), 0, 148, 206);
  const rules = (axis, write) => axis.ticks.map((v) => [
    svg("line", { class: "rule", x1: left, x2: width, y1: axis.y(v), y2: axis.y(v) }),
    svg("text", { x: left - 6, y: axis.y(v) + 3.5, "text-anchor": "end" }, write(v))]);
  const caption = (strata > bars.length ? `${bars.length} of ` : "") + `${counted(strata, "stratum", "strata")}, largest first`;
  const readout = html("p", { class: "readout quiet" }, caption);
  const column = (kind, i, rows) => svg("rect", {
    class: kind, x: middle(i) - thickness / 2, width: thickness, y: sizes.y(rows) - Math.sign(rows), height: sizes.bottom - sizes.y(rows) + Math.sign(rows),
  });
  const stratum = (b, i) => svg("g", { class: "stratum", pointerenter: () => show(readout, `${b.label}: ${count(b.kept)} of ${counted(b.rows, "row")} kept, ${percent(rateOf(b))}`) },
    column("pale", i, b.rows), column("solid", i, b.kept),
    slot > 7 && svg("circle", { class: "rate", cx: middle(i), cy: rates.y(rateOf(b)), r: 2.2 }),
    svg("rect", { class: "reach", x: left + i * slot, width: slot, height }));
  const key = (kind, label) => html("span", {}, html("i", { class: kind }), label);
  return [
    html("p", { class: "legend quiet" }, key("pale", "rows in the table"), key("solid", "rows in the sample"), key("rate", "sampling rate"), html("span", { class: "end" }, "log scales")),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": caption, "shape-rendering": slot > 4 ? "auto" : "crispEdges", pointerleave: () => show(readout, caption) },
      rules(sizes, compact), rules(rates, percent),
      svg("polyline", { class: "rate trace", "shape-rendering": "auto", points: bars.map((b, i) => `${middle(i)},${rates.y(rateOf(b))}`).join(" ") }),
      bars.map(stratum)),
    readout,
  ];
}
