// The tables, with a rate taken from how their row counts move, and what they rejected.
import { byId, grid, html, note, query, quiet, show, stateBadge, svg, toneOf } from "./dom.js";
import { compact, count, duration, moment } from "./format.js";

const kept = 40, smoothing = 3;
const histories = new Map();

function record(t) {
  const history = histories.get(t.name) ?? [], now = performance.now(), before = history.at(-smoothing) ?? history[0];
  // A delete lowers the count, and is no negative rate.
  history.push({ rows: t.rows, time: now, rate: before && Math.max(0, (1000 * (t.rows - before.rows)) / (now - before.time)) });
  histories.set(t.name, history.slice(-kept));
}

function trend(t) {
  const rates = histories.get(t.name).map((point) => point.rate).filter((rate) => rate !== undefined), most = 1.3 * Math.max(1, ...rates);
  const points = rates.map((rate, i) => `${(56 * i) / Math.max(1, rates.length - 1)},${15 - (14 * rate) / most}`);
  return svg("svg", { width: 56, height: 16, "aria-hidden": true }, svg("polyline", { class: "trace", points: points.join(" ") }));
}

function lag(t) {
  if (t.lag_messages === null) return "unknown";
  return t.lag_messages ? `${compact(t.lag_messages)}, ${duration(t.lag_seconds)}` : "none";
}

export function showTables(tables) {
  tables.forEach(record);
  const rate = (t) => histories.get(t.name).at(-1).rate;
  show(byId("tables"),
    grid(tables,
      ["Table", "", (t) => t.name],
      ["State", "", (t) => stateBadge(t.state)],
      ["Rows", "number", (t) => count(t.rows)],
      ["Rows/s", "number speed", (t) => (rate(t) === undefined ? "–" : compact(Math.round(rate(t))))],
      ["", "", trend],
      ["Lag", "number", lag],
      ["Rejected", "number", (t) => count(t.rejected)]),
    tables.map((t) => [t.reason && note(toneOf(t.state), `${t.name}: ${t.reason}`), t.warnings?.map((text) => note("warn", `${t.name}: ${text}`))]));
}

const rejectsEvery = 10000;
const rejectsSQL = `SELECT rejected_at, table_name, partition, "offset", left(reason, 300), left(coalesce(try(decode(message)), message::VARCHAR), 160)
  FROM stratad.rejects ORDER BY rejected_at DESC, "offset" DESC LIMIT 8`;
let seen = { counts: "", time: -Infinity };

// showRejects asks only when there are new ones, so that an open console does not fill the query log.
export async function showRejects(tables) {
  const counts = tables.map((t) => t.rejected).join(), place = byId("rejects");
  if (!tables.some((t) => t.rejected)) return show(place, quiet("No message has been rejected."));
  if (counts === seen.counts || performance.now() - seen.time < rejectsEvery) return;
  seen = { counts, time: performance.now() };
  try {
    show(place, grid((await query(rejectsSQL)).rows,
      ["Time, UTC", "", (r) => moment(r[0])],
      ["Table", "", (r) => r[1]],
      ["Offset", "", (r) => `${r[2]}:${r[3]}`],
      ["Reason and message", "wrap", (r) => [r[4], html("code", {}, r[5])]]));
  } catch (error) {
    if (error.code === "not_allowed") return show(place, quiet("Only admins can read rejected messages."));
    seen.counts = "";
    show(place, note("bad", error.message));
  }
}
