// Keeps the page current.
import { ask, badge, byId, grid, html, note, quiet, show, stateBadge, toneOf } from "./dom.js";
import { bytes, count, counted, duration, moment } from "./format.js";
import { suggest } from "./query.js";
import { showSamples } from "./samples.js";
import { showRejects, showTables } from "./tables.js";

const every = 1500;

function showHealth(tone, text) {
  byId("health").className = `badge ${tone}`;
  show(byId("health"), text);
}

function showSummary({ version, disk, tables, samples, rollups, jobs, reload }) {
  show(byId("reload"), reload?.error && note("bad error", `The last reload was refused: ${reload.error}`),
    reload?.needs_restart && note("warn", `These changes wait for a restart: ${reload.needs_restart.join(", ")}`));
  show(byId("version"), version !== "(devel)" && version);
  show(byId("disk"), `${bytes(disk.used)} stored, ${bytes(disk.free)} free`);
  const troubled = [...tables, ...samples, ...rollups].filter((part) => toneOf(part.state) !== "good" && part.state !== "refilling");
  const notes = [...troubled.map((part) => `${part.name} is ${part.state.replace("_", " ")}`), ...jobs.filter((j) => j.error).map((j) => `${j.name} failed`)];
  if (!notes.length) return showHealth("good", "all is running");
  showHealth(troubled.some((part) => toneOf(part.state) === "bad") ? "bad" : "warn", notes[0] + (notes.length > 1 ? `, and ${notes.length - 1} more` : ""));
}

function showRoutes({ routes, misses, failures }) {
  const used = routes.filter((r) => r.answers);
  const share = (r) => {
    const part = html("i", { class: r.kind });
    part.style.flexGrow = r.answers;
    return part;
  };
  show(byId("routes"),
    used.length > 0 && html("div", { class: "shares" }, used.map(share)),
    html("div", { class: "route-list" }, used.map((r) => html("span", {}, badge(r.kind, r.kind), ` ${count(r.answers)} `,
      html("span", { class: "quiet" }, `at ${duration(r.seconds / r.answers)} each`)))),
    quiet(used.length || failures ? `${counted(misses, "contract miss", "contract misses")}, ${counted(failures, "failed statement")}` : "No query has come yet."));
}

function showRollups(rollups) {
  byId("rollups").parentElement.hidden = !rollups.length;
  show(byId("rollups"),
    grid(rollups, ["Rollup", "", (r) => r.name], ["Table", "", (r) => r.table], ["State", "", (r) => stateBadge(r.state)],
      ["Groups", "number", (r) => count(r.groups)], ["Memory", "number", (r) => bytes(r.bytes)]),
    rollups.map((r) => [r.reason, ...(r.warnings ?? [])].map((text) => text && note(r.state === "over_limit" ? "bad" : "warn", `${r.name}: ${text}`))));
}

function showJobs(jobs) {
  show(byId("jobs"),
    grid(jobs, ["Job", "", (j) => j.name], ["Schedule", "", (j) => (j.schedule ? html("code", {}, j.schedule.replace("TZ=UTC ", "")) : "off")],
      ["Last run, UTC", "", (j) => (j.running ? badge("accent", "running") : moment(j.last_run))], ["Next, UTC", "", (j) => moment(j.next)]),
    jobs.map((j) => j.error && note("bad", `${j.name}: ${j.error}`)));
}

async function refresh() {
  const overview = await ask("console/overview", { signal: AbortSignal.timeout(15000) });
  showSummary(overview);
  showTables(overview.tables);
  showRoutes(overview.traffic);
  showRollups(overview.rollups);
  showJobs(overview.jobs);
  suggest(overview);
  // Not awaited: it may wait its turn behind long queries.
  showRejects(overview.tables);
  await showSamples(overview.samples);
}

for (;;) {
  try {
    if (!document.hidden) await refresh();
    document.querySelector("main").classList.remove("stale");
  } catch (error) {
    showHealth("bad", error.code ? error.message : "the daemon does not answer");
    document.querySelector("main").classList.add("stale");
  }
  await new Promise((resolve) => setTimeout(resolve, every));
}
