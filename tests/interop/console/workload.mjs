// The workload. It goes first, while the daemon has built nothing.
import assert from "node:assert/strict";

export default {
  async "the workload says why a query scans, and what would spare that"({ page, url, open, see, press }) {
    const ask = async (sql) => (await page.request.post(`${url}v1/query`, { data: { sql } })).json();
    const ofShop = (shop) => `SELECT hour(seen) AS h, max(id) FROM events WHERE shop = ${shop} GROUP BY 1 WITH ERROR 0`;
    await ask(ofShop(1));
    await ask("SELECT * FROM events WHERE id = 7");
    await open("Workload");
    await see("#routes .badge", "sample");
    await see("#shapes li:has-text('max(id)')", /1 run, 1 scan.*no rollup of events holds one.*by seen and shop/);
    await see("#shapes li:has-text('SELECT * FROM events')", "cannot answer this form of query");
    await see("#advice li", /of events by.*About .* for \d+ quer/);

    // The daemon builds once the scans have cost enough.
    for (let shop = 2; (await ask(ofShop(shop % 11))).route.kind === "base"; shop++) {
      assert.ok(shop < 1000, "nothing was built");
      await page.waitForTimeout(100);
    }
    await see("#shapes li:has-text('max(id)')", "It no longer scans");
    await see("#built li", /rollup.*shop.*saved [\d.]+ m?s.*groups in [\d.]+ [kM]?B/);
    await press("#shapes li:has-text('max(id)') a", "Edit");
    await see("#query-view:visible #mirror", "max(id)");
    assert.match(await page.inputValue("#sql"), /^SELECT hour\(seen\)/);
  },
};
