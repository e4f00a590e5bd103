// Runs what the editor holds. The answer on show always says so when it is of another text.
import { showAnswer, showInstead } from "./answer.js";
import { askText, post } from "./daemon.js";
import { button, byId, html, note, show } from "./dom.js";
import { box, markError, replace } from "./editor.js";
import { counted } from "./format.js";
import { remember, remembered, startHistory } from "./history.js";
import { linkTo, sqlOf } from "./link.js";
import { readAnswer } from "./result.js";
import { placeOf } from "./sql.js";

// running is the request under way, with its SQL. shown is the SQL whose outcome is on the page.
let running = null,
  shown = null;

export async function run() {
  const sql = box.value;
  if (!sql.trim()) return box.focus();
  if (running?.sql === sql) return;
  running?.abort();
  const request = Object.assign(new AbortController(), { sql });
  setRunning(request);
  remember(sql, "not finished");
  markError(undefined);
  try {
    const a = readAnswer(await askText("v1/query", post({ sql }, request.signal)), sql);
    if (request.signal.aborted) return;
    remember(sql, a.command ?? counted(a.rows.length, "row"));
    showAnswer(a);
  } catch (error) {
    if (request.signal.aborted) return;
    remember(sql, "failed");
    showFailure(sql, error);
  }
  shown = sql;
  setRunning(null);
}

function showFailure(sql, error) {
  const place = error.code && box.value === sql ? placeOf(sql, error) : undefined;
  // The mark stands for the engine's own excerpt of the query.
  const message = place ? error.message.split("\n\nLINE ")[0] : error.message;
  showInstead(html("p", { class: "note bad failure", role: "alert" }, message));
  markError(place);
}

function cancel() {
  running.abort();
  shown = running.sql;
  showInstead(note("warn", "Cancelled."));
  setRunning(null);
  byId("run").focus();
}

function setRunning(request) {
  running = request;
  byId("cancel").hidden = !running;
  byId("answer").ariaBusy = String(Boolean(running));
  byId("result").hidden = false;
  showWhose();
}

function showWhose() {
  const outdated = shown !== null && shown !== box.value;
  const which = running?.sql === box.value ? "Running…" : "Running an earlier query…";
  byId("answer").classList.toggle("dim", outdated || Boolean(running));
  show(
    byId("outdated"),
    running
      ? note("accent", which)
      : outdated &&
          note(
            "warn",
            "This is the outcome of an earlier query. ",
            button("Bring it back", () => load(shown)),
          ),
  );
}

// load puts SQL in the editor. What was there stays within reach, by undo and in the history.
export function load(sql) {
  if (sql === box.value) return;
  if (box.value.trim() && !remembered(box.value)) remember(box.value, "not run");
  // On a phone, a keyboard would cover what comes next.
  box.inputMode = "none";
  replace(0, box.value.length, sql);
  if (matchMedia("(pointer: coarse)").matches) box.blur();
  box.inputMode = "";
}

async function copyLink() {
  history.replaceState(null, "", linkTo(box.value));
  // The clipboard is only for secure pages, and a user may refuse it.
  const copied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  byId("link").textContent = copied ? "Copied" : "See the address bar";
}

startHistory(load);
byId("run").onclick = run;
byId("cancel").onclick = cancel;
byId("link").onclick = copyLink;
box.addEventListener("input", () => {
  byId("link").textContent = "Copy link";
  // A link that stayed in the address would bring the old text back at a reload.
  if (sqlOf(location.hash) !== null) history.replaceState(null, "", "#query");
  showWhose();
});
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
});
