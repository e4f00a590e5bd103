// The tables, with a rate taken from how their row counts move, and the rollups and jobs.
import { badge, byId, html, note, show, stateBadge, svg, toneOf } from "./dom.js";
import { bytes, compact, count, duration, moment } from "./format.js";
import { clipped, grid } from "./grid.js";
import { showSamples } from "./samples.js";

const kept = 40,
  smoothing = 3;
const histories = new Map();

export function recordRates(tables) {
  for (const t of tables) {
    const history = histories.get(t.name) ?? [],
      now = performance.now(),
      before = history.at(-smoothing) ?? history[0];
    // A delete lowers the count, and is no negative rate.
    const rate = before && Math.max(0, (1000 * (t.rows - before.rows)) / (now - before.time));
    histories.set(t.name, [...history, { rows: t.rows, time: now, rate }].slice(-kept));
  }
}

function trend(t) {
  const rates = histories
    .get(t.name)
    .map((point) => point.rate)
    .filter((rate) => rate !== undefined);
  const most = 1.3 * Math.max(1, ...rates);
  const points = rates.map((rate, i) => `${(56 * i) / Math.max(1, rates.length - 1)},${15 - (14 * rate) / most}`);
  return svg(
    "svg",
    { width: 56, height: 16, "aria-hidden": true },
    svg("polyline", { class: "trace", points: points.join(" ") }),
  );
}

function lag(t) {
  if (t.lag_messages === null) return "unknown";
  return t.lag_messages ? `${compact(t.lag_messages)}, ${duration(t.lag_seconds)}` : "none";
}

const remarks = (parts) =>
  parts.map((part) => [
    part.reason && note(toneOf(part.state), `${part.name}: ${part.reason}`),
    part.warnings?.map((text) => note("warn", `${part.name}: ${text}`)),
  ]);

function showTables(tables) {
  const rate = (t) => histories.get(t.name).at(-1).rate;
  show(
    byId("tables"),
    grid(
      "Tables",
      tables,
      ["Table", "", (t) => t.name],
      ["State", "", (t) => stateBadge(t.state)],
      ["Rows", "number", (t) => count(t.rows)],
      ["Rows/s", "number speed", (t) => (rate(t) === undefined ? "–" : compact(Math.round(rate(t))))],
      ["", "", trend],
      ["Lag", "number", lag],
      ["Rejected", "number", (t) => count(t.rejected)],
    ),
    remarks(tables),
  );
}

function showRollups(rollups) {
  byId("rollups").parentElement.hidden = !rollups.length;
  show(
    byId("rollups"),
    grid(
      "Rollups",
      rollups,
      ["Rollup", "", (r) => clipped("Rollup", r.name, 32)],
      ["Table", "", (r) => r.table],
      ["State", "", (r) => stateBadge(r.state)],
      ["Groups", "number", (r) => count(r.groups)],
      ["Memory", "number", (r) => bytes(r.bytes)],
    ),
    remarks(rollups),
  );
}

function showJobs(jobs) {
  show(
    byId("jobs"),
    grid(
      "Jobs",
      jobs,
      ["Job", "", (j) => j.name],
      ["Schedule", "", (j) => (j.schedule ? html("code", {}, j.schedule.replace("TZ=UTC ", "")) : "off")],
      ["Last run, UTC", "", (j) => (j.running ? badge("accent", "running") : moment(j.last_run))],
      ["Next, UTC", "", (j) => moment(j.next)],
    ),
    jobs.map((j) => j.error && note("bad", `${j.name}: ${j.error}`)),
  );
}

export function showStatus({ version, disk, tables, samples, rollups, jobs }) {
  show(byId("version"), version !== "(devel)" && `stratad ${version}`);
  show(byId("disk"), `${bytes(disk.used)} stored, ${bytes(disk.free)} free`);
  showTables(tables);
  showRollups(rollups);
  showJobs(jobs);
  showSamples(samples);
}
