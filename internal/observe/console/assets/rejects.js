// The rejected messages, a page at a time.
import { latestOnly } from "./daemon.js";
import { byId, html, note, prose, quiet, show } from "./dom.js";
import { moment } from "./format.js";
import { clipped, grid, pager } from "./grid.js";

// A replay can change the rejects and leave their number as it was, so they are also fetched by the clock.
const every = 4000;
const place = byId("reject-list"),
  askPage = latestOnly();

// until is the time of the newest reject when the first page was last shown. Later pages count from there.
let page = 0,
  until = "",
  fetching = false;
let seen = { counts: "", time: -Infinity };

export function showRejects({ tables, admin }) {
  if (!admin) return show(place, quiet("Only admins can read rejected messages."));
  const counts = tables.map((t) => t.rejected).join();
  if (fetching || (counts === seen.counts && performance.now() - seen.time < every)) return;
  seen = { counts, time: performance.now() };
  showPage(page);
}

async function showPage(wanted) {
  page = wanted;
  fetching = true;
  try {
    const reply = await askPage(`console/rejects?${new URLSearchParams({ page, until: page ? until : "" })}`);
    if (!reply) return;
    const rejects = reply.rows.map((row) => Object.fromEntries(reply.columns.map(({ name }, i) => [name, row[i]])));
    if (page > 0 && !rejects.length) return showPage(0);
    if (page === 0) until = rejects[0]?.rejected_at ?? "";
    show(place, rejects.length ? list(rejects) : quiet("There are no rejected messages."));
  } catch (error) {
    show(place, note("bad", error.message));
  }
  fetching = false;
}

function list(rejects) {
  const message = (r) =>
    clipped(r.cut ? "The message's start; stratad.rejects has all of it" : "Message", r.message, 120);
  return [
    quiet(prose("Once the table's columns are mended, `stratad rejects replay TABLE` tries them again.")),
    grid(
      "Rejected messages",
      rejects,
      ["Time, UTC", "", (r) => moment(r.rejected_at)],
      ["Table", "", (r) => r.table_name],
      ["Partition:offset", "", (r) => `${r.partition}:${r.offset}`],
      ["Reason and message", "wrap", (r) => [clipped("Reason", r.reason, 200), html("code", {}, message(r))]],
    ),
    pager(rejects[0].total, page, showPage),
  ];
}
