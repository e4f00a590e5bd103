// Uses the console as a person would. testbed.Showcase says what the daemon holds.
import assert from "node:assert/strict";
import { run, withBrowser } from "./browser.mjs";

const [url, markup, pid] = process.argv.slice(2);

await withBrowser({ viewport: { width: 1360, height: 900 } }, async (page) => {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(`asked for ${request.url()}`));
  page.on("console", (line) => line.type() === "error" && !line.text().includes("status of 400") && faults.push(line.text()));
  const see = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const count = (selector) => page.locator(selector).count();

  await page.goto(url);
  await see("#health", "all is running");
  await see("#tables tbody tr", /^eventsrunning20,000.*none1$/);
  await see("#tables td.speed", /^0$/);
  await see("#rollups tr", /^kindseventsready6/);
  await see("#jobs tr", /^audit.*\d{4}-\d\d-\d\d.*\d{4}-\d\d-\d\d/);

  await see(".readout", "6 strata, largest first");
  const heights = await page.locator(".stratum .pale").evaluateAll((bars) => bars.map((bar) => bar.getBBox().height));
  assert.equal(heights.length, 6);
  assert.ok(heights.every((height, i) => height > 0 && (i === 0 || height <= heights[i - 1])), `bars of ${heights}`);
  await page.locator(".stratum").last().hover();
  await see(".readout", `${markup}: 20 of 20 rows kept, 100%`);
  await see(".budget", / of 2,000 rows/);
  await see(".audit", /\d+ of \d+ intervals held; aim 95%/);
  await see("#rejects code", markup);

  await run(page, "SELECT kind, avg(size) AS mean FROM events WHERE id % 3 = 0 GROUP BY kind ORDER BY kind WITH ERROR");
  await see("#answer .route", "sample by_kind");
  await see("#answer td", markup);
  await see("#answer td.side", /^± [\d.]+$/);
  const rows = await page.locator("#answer svg:has(.interval)").evaluateAll((plots) => plots.map((plot) => {
    const { x, width } = plot.querySelector(".interval").getBBox();
    return [x, plot.querySelector("circle").cx.baseVal.value, x + width];
  }));
  assert.equal(rows.length, 5, "the stratum that is kept whole has no error bar");
  assert.ok(rows.every(([low, value, high]) => low < value && value < high), `error bars of ${rows}`);

  await run(page, `SELECT 9007199254740993 AS "${markup}", count(*) AS n FROM events WITH ERROR 0`);
  await see("#answer th", markup);
  await see("#answer tbody tr", /^900719925474099320000$/);
  await see("#answer .facts", "Exact");
  assert.equal(await count("#answer .interval"), 0);

  await run(page, `SELECT * FROM "${markup}"`);
  await see("#answer .error", markup);

  for (const offer of await page.locator("#suggestions button").all()) {
    await run(page, await offer.getAttribute("title"));
    assert.equal(await count("#answer .error"), 0, await page.innerText("#answer"));
  }
  await page.fill("#sql", "SELECT sum(a.size * b.size * c.size) FROM events a, events b, events c");
  await page.click("#run");
  await page.locator("#run", { hasText: "Cancel" }).click();
  await see("#answer", "Cancelled.");
  await see("#routes .badge", "sample");

  process.kill(+pid, "SIGHUP");
  await see("#reload .bad", markup);

  assert.equal(await count("main img, #reload img"), 0, "stored text became markup");
  await page.setViewportSize({ width: 390, height: 800 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page is wider than a phone");
  assert.deepEqual(faults, []);

  await page.route("**/console/overview", (route) => route.abort());
  await see("#health", "the daemon does not answer");
  await page.unroute("**/console/overview");
  await see("#health", "all is running");
});
