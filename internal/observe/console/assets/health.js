// The header. It is green only if nothing on any view is amiss.
import { badge, byId, note, show, toneOf } from "./dom.js";
import { compact } from "./format.js";

function setHealth(tone, text) {
  byId("health").className = `badge ${tone}`;
  show(byId("health"), text);
}

// troubles gives each as a tone and a few words.
function troubles({ disk, tables, samples, rollups, jobs, reload }) {
  const parts = [...tables, ...samples, ...rollups].filter((part) => !part.auto);
  const unwell = parts.filter((part) => toneOf(part.state) !== "good" && part.state !== "refilling");
  return [
    reload?.error && ["bad", "the last reload was refused"],
    disk.free < disk.min_free && ["bad", "the disk is nearly full"],
    ...unwell.map((part) => [toneOf(part.state), `${part.name} is ${part.state.replace("_", " ")}`]),
    ...jobs.filter((j) => j.error).map((j) => ["warn", `${j.name} failed`]),
    reload?.needs_restart && ["warn", "changes wait for a restart"],
    ...tables
      .filter((t) => t.state === "running" && t.lag_messages === null)
      .map((t) => ["warn", `the lag of ${t.name} is unknown`]),
    ...parts.filter((part) => part.warnings?.length).map((part) => ["warn", `${part.name} has a warning`]),
  ].filter(Boolean);
}

export function showHealth(overview) {
  const { reload, tables } = overview,
    found = troubles(overview);
  const [tone, text] = found.find(([kind]) => kind === "bad") ?? found[0] ?? ["good", "all is running"];
  setHealth(tone, found.length > 1 ? `${text}, and ${found.length - 1} more` : text);
  show(
    byId("alerts"),
    reload?.error && note("bad failure", `The last reload was refused: ${reload.error}`),
    reload?.needs_restart && note("warn", `These changes wait for a restart: ${reload.needs_restart.join(", ")}`),
  );
  const rejected = tables.reduce((sum, t) => sum + t.rejected, 0);
  show(byId("rejected"), rejected > 0 && badge("warn", compact(rejected)));
  document.body.classList.remove("stale");
}

export function showSilence(error) {
  setHealth("bad", error.code ? "the daemon refuses this page" : "the daemon does not answer");
  show(byId("alerts"), note("bad", `${error.message} What is shown may be out of date.`));
  document.body.classList.add("stale");
}
