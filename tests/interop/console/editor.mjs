// Writing, running and finding queries.
import assert from "node:assert/strict";

const slow = "SELECT sum(a.size * b.size * c.size) FROM events a, events b, events c";

// held keeps queries from the daemon while something is done, so that they stay under way at no cost.
async function held(page, sql, during) {
  const hold = (route) => route.request().postDataJSON().sql === sql || route.continue();
  await page.route("**/v1/query", hold);
  await during();
  await page.unroute("**/v1/query", hold);
}

export default {
  async "the columns are listed, and completed"({ page, see, press, count }) {
    await see("#schema button", /^seentimestamp$/);
    await see("#schema [data-key=large] button", /^sortvarchar$/);
    await page.fill("#sql", "");
    await page.keyboard.type("sel");
    await page.keyboard.press("Tab");
    await page.keyboard.type(" un");
    await press("#completions li", "Unit Price");
    await page.keyboard.type(", s");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.keyboard.type(", 'si");
    assert.equal(await count("#completions:visible"), 0);
    await page.keyboard.type("', ");
    await press("#schema button", "kind");
    await page.keyboard.type(" AS s\nfrom ev");
    await page.keyboard.press("Tab");
    assert.equal(await page.inputValue("#sql"), `SELECT "Unit Price", shop, 'si', kind AS s\nfrom events`);
    await page.keyboard.press("Control+z");
    assert.match(await page.inputValue("#sql"), /from ev$/);
    await page.keyboard.press("Tab");
    assert.equal(await count("#run:focus"), 1, "the editor traps the keyboard");
  },

  async "the place of an error is marked"({ page, run, see, markup, count }) {
    const padding = "size + 1, ".repeat(30);
    for (const [before, place, after] of [
      ["SELECT '😀😀😀' AS a,\n  size ", "FROM", ""],
      ["SELECT '😀😀😀' AS a FROM events WHERE ", ")", " = 1"],
      ["SELECT 'sise 日本語日本語',\n  '日本語日本語', avg(", "sise", ") FROM events"],
      [`SELECT ${padding}`, "sise", `, ${padding} 1 FROM events`],
      ["SELECT _offset, ", "sise", " FROM public.events WITH ERROR 0.1"],
      ["SELECT * FROM ", `"${markup}"`, ""],
    ]) {
      await run(before + place + after);
      await see("#answer .failure");
      const marked = await page.evaluate(() => {
        const mark = document.querySelector("#mirror mark"),
          range = new Range();
        range.setStart(mark.parentNode, 0);
        range.setEndBefore(mark);
        return [range.toString(), mark.textContent];
      });
      assert.deepEqual(marked, [before, place]);
    }
    await see("#answer .failure", markup);
    await page.keyboard.type(" ");
    assert.equal(await count("#mirror mark"), 0);
  },

  async "each suggestion gives an answer"({ page, press, see, texts, count }) {
    assert.deepEqual(await texts("#suggestions button"), ["Trend", "Top groups", "Rows"]);
    for (const [label, shown] of [
      ["Trend", ".chart[data-kind=lines]"],
      ["Top groups", ".chart[data-kind=bars]"],
      ["Rows", "table"],
    ]) {
      await press("#suggestions button", label);
      await see(`#answer[aria-busy=false] ${shown}`);
      assert.equal(await count("#outdated p"), 0, await page.innerText("#outdated"));
    }
    await page.selectOption("#suggestions select", "large");
    await press("#suggestions button", "Top groups");
    await see("#answer[aria-busy=false] th", "sort");
    await page.selectOption("#suggestions select", "events");
  },

  async "a suggestion during a run has its own answer, and loses nothing"({ page, press, see, count }) {
    await held(page, slow, async () => {
      await page.fill("#sql", slow);
      await press("#run");
      await page.fill("#sql", "SELECT 'a draft'");
      await see("#outdated", "Running an earlier query");
      await press("#suggestions button", "Top groups");
      await see("#answer[aria-busy=false] th", "kind");
    });
    assert.match(await page.inputValue("#sql"), /^SELECT kind/);
    assert.equal(await count("#outdated p"), 0);
    await see("#history button", /a draft.*not run/);
    await press("#undo");
    assert.equal(await page.inputValue("#sql"), "SELECT 'a draft'");
    await press("#outdated button", "Bring it back");
    assert.match(await page.inputValue("#sql"), /^SELECT kind/);
  },

  async "a double click runs once, and Cancel cancels"({ page, press, see, asked }) {
    await page.fill("#sql", slow);
    const before = asked.length;
    await Promise.all([page.waitForRequest("**/v1/query"), page.dblclick("#run")]);
    await see("#outdated", "Running…");
    await press("#cancel");
    await see("#answer", "Cancelled.");
    assert.deepEqual(asked.slice(before), [slow]);
  },

  async "a setting does not pass for done"({ run, see, count }) {
    for (const sql of ["/* zone */ set TimeZone = 'Asia/Tokyo'", "RESET ALL"]) {
      await run(sql);
      await see("#answer .warn", "has no effect here");
      assert.equal(await count("#answer .good"), 0);
    }
  },

  async "a link shows its SQL and does not run it, and the history lasts"({ page, url, run, press, see, asked }) {
    const sql = "SELECT 1 + 1 AS \"é & #\", '50%' AS b";
    await run(sql);
    await press("#link");
    const link = page.url(),
      before = asked.length;
    await page.goto("about:blank");
    for (const [address, want] of [
      [link, sql],
      [`${url}#sql=SELECT 1+2 WHERE 'a' LIKE 'a%'`, "SELECT 1+2 WHERE 'a' LIKE 'a%'"],
      [`${url}#sql=SELECT+1%2B3`, "SELECT 1+3"],
    ]) {
      await page.goto(address);
      await see("#mirror", want);
      assert.equal(await page.inputValue("#sql"), want);
    }
    await press("#history button", /50%.*1 row/);
    assert.equal(await page.inputValue("#sql"), sql);
    await press("#forget");
    await page.reload();
    await see("#history", "Queries that you run are kept here");
    assert.deepEqual(asked.slice(before), []);
  },
};
