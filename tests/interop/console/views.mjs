// The status, the rejects and the header. The last step stops the daemon.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";

export default {
  async "the status has the tables, the samples and all the strata"({ page, open, see, press, markup, point }) {
    await open("Status");
    await see("#health", "all is running");
    await see("#tables tbody tr", /^eventsrunning120,000.*none60$/);
    await see("#tables td.speed", /^0$/);
    await see("#rollups tr", /^kindseventsready61/);
    await see("#jobs tr", /^audit.*\d{4}-\d\d-\d\d.*\d{4}-\d\d-\d\d/);
    await see(".budget", / of 6,000 rows/);
    await see(".audit", /\d+ of \d+ intervals held; aim 95%/);

    await see(".readout", "61 strata, largest first");
    const bars = page.locator(".strata").first().locator(".stratum .pale");
    const heights = await bars.evaluateAll((all) => all.map((bar) => bar.getBBox().height));
    assert.equal(heights.length, 61);
    assert.ok(
      heights.every((height, i) => height > 0 && (i === 0 || height <= heights[i - 1])),
      `bars of ${heights}`,
    );
    await point(".stratum:last-child");
    await see(".readout", `${markup}: 20 of 20 rows kept, 100%`);
    await page.locator(".strata svg").first().press("Home");
    await see(".readout", /^k0[012]: /);

    await press(".all summary");
    await press(".all [aria-label='Last page']");
    await see(".all tbody tr:last-child", `${markup}2020100%`);
    await page.locator(".all [type=search]").first().fill("K5");
    await see(".all tbody:has(tr:nth-child(10):last-child)", /^k5/);
  },

  async "a refresh keeps scroll and focus"({ page, stratad, address, see, refreshed }) {
    await page.setViewportSize({ ...page.viewportSize(), width: 330 });
    const jobs = page.locator("#jobs .scroll");
    await jobs.focus();
    await jobs.evaluate((frame) => frame.scrollTo(30, 0));
    stratad("run", "--addr", address, "resample");
    await see("#jobs tr", /^resample.*\d{4}-\d\d-\d\d/);
    await refreshed();
    assert.deepEqual(await jobs.evaluate((frame) => [frame.scrollLeft, frame === document.activeElement]), [30, true]);
  },

  async "all rejects are within reach, and never stale"({
    page,
    open,
    see,
    press,
    texts,
    markup,
    stratad,
    address,
    broker,
    config,
  }) {
    await open("Rejects");
    const seen = new Set();
    for (const range of ["1 to 25", "26 to 50", "51 to 60"]) {
      await see("#reject-list .pager", `${range} of 60`);
      for (const text of await texts("#reject-list td code")) seen.add(/"n": ?(\d+)/.exec(text)[1]);
      await press("#reject-list [aria-label='Next page']", undefined, { force: true });
    }
    assert.equal(seen.size, 60);
    await press("#reject-list td code .long", markup);
    await see("dialog", "xthe end");
    await page.keyboard.press("Escape");

    const purge = () => stratad("rejects", "purge", "--addr", address, "events");
    const reject = (id) => {
      writeFileSync(`${config}.jsonl`, `{"id": "${id}"}\n`);
      stratad("produce", "--brokers", broker, "--topic", "events", `${config}.jsonl`);
    };
    purge();
    await see("#reject-list", "There are no rejected messages.");
    // With the second, their number ends as it was.
    for (const id of ["first", "second"]) {
      purge();
      reject(id);
      await see("#reject-list tbody tr:only-child code", id);
    }
    await see("#rejected", /^1$/);
  },

  async "the header is not green above a refused reload"({ see, config, pid, markup }) {
    const good = readFileSync(config);
    writeFileSync(config, `${JSON.stringify(markup)}: 1`);
    process.kill(pid, "SIGHUP");
    await see("#alerts .bad", markup);
    await see("#health.bad", "the last reload was refused");
    writeFileSync(config, good);
    process.kill(pid, "SIGHUP");
    await see("#health.good", "all is running");
  },

  async "a daemon that is down is named as the cause"({ page, open, run, see, pid }) {
    await open("Query");
    await page.route("**/*", (route) =>
      route.fulfill({ status: 502, contentType: "text/html", body: "<h1>Bad gateway" }),
    );
    await run("SELECT 1");
    await see("#answer .failure", /The daemon does not answer.*502/);
    await see("#health.bad", "the daemon does not answer");
    await page.unroute("**/*");
    await see("#health.good", "all is running");

    process.kill(pid, "SIGKILL");
    await see("#health.bad", "the daemon does not answer");
    await run("SELECT 2");
    await see(
      "#answer .failure",
      /^The daemon does not answer. Check that it is running, and that this page can reach it.$/,
    );
  },
};
