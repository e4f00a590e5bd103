// Which queries cost most and why, and what the daemon has built for them or would.
import { ask, post } from "./daemon.js";
import { badge, byId, html, note, prose, quiet, show, stateBadge, svg } from "./dom.js";
import { bytes, count, counted, duration, percent } from "./format.js";
import { clipped, pageOf, pager } from "./grid.js";
import { linkTo } from "./link.js";

// Summing the log up is work for the daemon.
const every = 3000;
let page = 0,
  fetched = -Infinity,
  advisedOn;

export async function showWorkload(overview) {
  const synopses = [
    ...overview.rollups.map((r) => ({ ...r, kind: "rollup", keys: r.group_by, size: counted(r.groups, "group") })),
    ...overview.samples.map((s) => ({ ...s, kind: "sample", keys: s.qcs, size: counted(s.rows, "row") })),
  ];
  showRoutes(overview.traffic);
  showBuilt(synopses.filter((s) => s.auto));
  if (performance.now() - fetched < every) return;
  fetched = Infinity;
  try {
    const report = await ask("console/workload");
    showShapes(report);
    await showAdvice(
      overview.admin,
      report,
      synopses.map((s) => s.name),
    );
  } catch (error) {
    show(byId("shapes"), note("bad", error.message));
  }
  fetched = performance.now();
}

function showRoutes({ routes, misses, failures }) {
  const used = routes.filter((r) => r.answers),
    sum = (some) => some.reduce((total, r) => total + r.answers, 0);
  const across = (some) => `${(100 * sum(some)) / sum(used)}%`;
  const share = (r, i) => svg("rect", { class: r.kind, x: across(used.slice(0, i)), width: across([r]), height: 10 });
  const figure = (r) =>
    html(
      "span",
      {},
      badge(r.kind, r.kind),
      ` ${count(r.answers)} `,
      html("span", { class: "quiet" }, `at ${duration(r.seconds / r.answers)} each`),
    );
  const mishaps = `${counted(misses, "estimate")} had too much error, and ${counted(failures, "statement")} failed.`;
  show(
    byId("routes"),
    used.length > 0 && svg("svg", { class: "shares", "aria-hidden": true }, used.map(share)),
    html("div", { class: "route-list" }, used.map(figure)),
    quiet(used.length || failures ? mishaps : "No query has come yet."),
  );
}

function showShapes(report) {
  if (!report.runs) return show(byId("shapes"), quiet("No query of a table has been logged yet."));
  if (!pageOf(report.shapes, page).length) page = 0;
  const turn = (to) => {
    page = to;
    showShapes(report);
  };
  show(
    byId("shapes"),
    quiet(
      `${counted(report.runs, "logged query", "logged queries")} took ${duration(report.seconds)}, and `,
      `${count(report.scans)} of them scanned a table. Queries that differ only in their values are counted together.`,
      report.omitted > 0 && ` The ${count(report.omitted)} cheapest kinds are left out.`,
    ),
    html(
      "ol",
      { class: "items" },
      pageOf(report.shapes, page).map((s) => shape(s, s.seconds / report.seconds)),
    ),
    pager(report.shapes.length, page, turn),
  );
}

function shape(s, share) {
  const runs = `${counted(s.runs, "run")}, ${counted(s.scans, "scan")}`;
  return html(
    "li",
    {},
    html(
      "div",
      { class: "facts" },
      html("b", {}, duration(s.seconds)),
      html("span", { class: "quiet" }, `${percent(share)} of the time; ${runs}`),
      html(
        "span",
        { class: "end" },
        html("span", { class: "quiet" }, `latest ${duration(s.latest_seconds)}`),
        badge(s.route.kind || "bad", s.route.kind || "failed"),
        !s.cut && html("a", { href: linkTo(s.sql) }, "Edit"),
      ),
    ),
    svg(
      "svg",
      { class: `meter ${s.route.kind || "bad"}`, "aria-hidden": true },
      svg("rect", { class: "track", width: "100%", height: 4 }),
      svg("rect", { class: "level", width: `${100 * share}%`, height: 4 }),
    ),
    html("code", { class: "sql" }, clipped("Query", s.sql.length > 300 ? s.sql : s.sql.replace(/\s+/g, " "), 300)),
    s.why && html("p", { class: "why" }, s.why),
    s.remedy && html("p", { class: "remedy" }, prose(s.remedy)),
    s.route.reason && html("details", { class: "quiet" }, html("summary", {}, "The router's reason"), s.route.reason),
  );
}

function synopsis({ kind, table, keys }, end, figures) {
  return html(
    "li",
    {},
    html(
      "div",
      { class: "facts" },
      badge(kind, kind),
      html("span", { class: "what" }, `of ${table}`, keys?.length > 0 && [" by ", html("code", {}, keys.join(", "))]),
      html("span", { class: "end" }, end),
    ),
    quiet(figures),
  );
}

function showBuilt(built) {
  if (!built.length)
    return show(byId("built"), quiet("Nothing yet. The daemon builds rollups and samples for scans that repeat."));
  const item = (s) =>
    synopsis(
      s,
      s.state === "ready" ? html("b", {}, `saved ${duration(s.saved_seconds)}`) : stateBadge(s.state),
      `${s.name}: ${s.size} in ${bytes(s.bytes)}`,
    );
  show(
    byId("built"),
    html("ul", { class: "items" }, built.toSorted((a, b) => b.saved_seconds - a.saved_seconds).map(item)),
  );
}

// showAdvice asks again only once a query has scanned or a synopsis has come or gone, since advice reads the tables.
async function showAdvice(admin, report, present) {
  if (!admin) return show(byId("advice"), quiet("Only admins can ask for advice."));
  const basis = [report.scans, report.scans && report.shapes.find((s) => s.scans)?.seconds, ...present].join();
  if (basis === advisedOn) return;
  try {
    const advice = await ask("v1/advise", post({}));
    advisedOn = basis;
    const proposed = [
      ...advice.rollups.map((r) => ({
        ...r,
        kind: "rollup",
        keys: r.group_by,
        size: `${counted(r.groups, "group")} in ${bytes(r.bytes)}`,
      })),
      ...advice.proposals.map((s) => ({ ...s, kind: "sample", keys: s.qcs, size: counted(s.rows, "row") })),
    ].filter((p) => !present.includes(p.name));
    const item = (p) =>
      synopsis(
        p,
        null,
        `About ${p.size}, for ${counted(p.queries, "query", "queries")} that took ${duration(p.seconds)}`,
      );
    show(
      byId("advice"),
      !proposed.length
        ? quiet("No other rollup or sample would spare a logged query its scan.")
        : [
            html("ul", { class: "items" }, proposed.map(item)),
            quiet(prose("`stratad advise` prints these as YAML, to declare them now.")),
          ],
    );
  } catch (error) {
    show(byId("advice"), note("bad", error.message));
  }
}
