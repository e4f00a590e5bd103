// Opens the view that the address names, and keeps it current.
import { completeFrom } from "./complete.js";
import { ask } from "./daemon.js";
import { byId } from "./dom.js";
import { showHealth, showSilence } from "./health.js";
import { sqlOf } from "./link.js";
import { load } from "./query.js";
import { showRejects } from "./rejects.js";
import { showSchema } from "./schema.js";
import { recordRates, showStatus } from "./status.js";
import { showWorkload } from "./workload.js";

const every = 1500,
  patience = 15000;

// Each is called with the latest overview, for as long as it is open.
const views = { query: showSchema, workload: showWorkload, status: showStatus, rejects: showRejects };
let open, overview;

function navigate() {
  const name = location.hash.slice(1),
    sql = sqlOf(location.hash);
  open = Object.hasOwn(views, name) ? name : "query";
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.hash === `#${open}`;
    link.ariaCurrent = current ? "page" : null;
    byId(`${link.hash.slice(1)}-view`).hidden = !current;
  }
  if (sql !== null) {
    // A link never runs its SQL. The address lets go of it, so that the same link works again after an edit.
    load(sql);
    history.replaceState(null, "", "#query");
  }
  if (overview) views[open](overview);
}

async function refresh() {
  try {
    overview = await ask("console/overview", { signal: AbortSignal.timeout(patience) });
  } catch (error) {
    return showSilence(error);
  }
  showHealth(overview);
  completeFrom(overview);
  recordRates(overview.tables);
  views[open](overview);
}

async function keepCurrent() {
  try {
    if (!document.hidden) await refresh();
  } finally {
    setTimeout(keepCurrent, every);
  }
}

addEventListener("hashchange", navigate);
navigate();
keepCurrent();
