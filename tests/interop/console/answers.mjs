// Charts, numbers, rows and exports.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

// pixels gives the chart's as red, green, blue and opacity, each once with how many there are.
const pixels = (page) =>
  page.locator(".chart canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height),
      found = new Map();
    for (const pixel of new Uint32Array(data.buffer)) found.set(pixel, (found.get(pixel) ?? 0) + 1);
    return [...found].map(([pixel, n]) => [[...new Uint8Array(Uint32Array.of(pixel).buffer)], n]);
  });

const countPixels = async (page, like) =>
  (await pixels(page)).reduce((sum, [rgba, n]) => sum + (like(rgba) ? n : 0), 0);

// A band has an opacity of 0.18. So have a few pixels at the edges of lines and letters.
const hasBands = async (page) => (await pixels(page)).some(([rgba, n]) => rgba[3] === 46 && n > 200);

// A whisker is all that has the colour of the page's text.
async function whiskerPixels(page) {
  const ink = (await page.evaluate(() => getComputedStyle(document.body).color)).match(/\d+/g);
  return countPixels(page, (rgba) => rgba[3] > 100 && ink.every((part, i) => Math.abs(part - rgba[i]) < 20));
}

// misread lists the numbers of which only a part can be read.
const misread = (page) =>
  page.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    const frame = document.querySelector("#answer .scroll").getBoundingClientRect();
    return [...document.querySelectorAll("#answer td.number")]
      .filter((cell) => {
        const { left, right } = cell.firstChild.getBoundingClientRect();
        const crosses = (edge) => left < edge - 1 && right > edge + 1;
        const cut = cell.scrollWidth > cell.clientWidth || crosses(frame.left) || crosses(frame.right);
        return cut && getComputedStyle(cell).filter === "none";
      })
      .map((cell) => cell.textContent);
  });

async function saved({ page, press }, format) {
  const [download] = await Promise.all([page.waitForEvent("download"), press("#answer button", format)]);
  return readFileSync(await download.path(), "utf8");
}

// A query that needs estimates names the sample, since the daemon may build a rollup that answers it exactly.
const trend = `SELECT date_trunc('day', seen) AS day, kind, avg(size) AS mean FROM by_kind
  WHERE kind IN ('k00', 'k01', 'k02') AND id % 5 > 0 GROUP BY ALL ORDER BY ALL`;

export default {
  async "a trend is a line for each group, with bands"({ page, run, see, texts, press, point }) {
    await run(trend);
    await see("#answer .route", "sample by_kind");
    await see(".chart[data-kind=lines] .legend button");
    assert.deepEqual((await texts(".legend button")).sort(), ["k00", "k01", "k02"]);
    assert.ok(await hasBands(page));

    await page.press(".chart .frame", "Home");
    await see(".legend .at", /^2026-01-01$/);
    const [first] = await texts("#answer td.number");
    assert.match(first, /^[\d.]+ ± [\d.]+$/);
    await see(".legend button", `k00${first}`);
    await page.press(".chart .frame", "ArrowRight");
    await see(".legend .at", /^2026-01-02$/);
    const { width } = await page.locator(".u-over").boundingBox();
    await point(".u-over", { x: width - 2, y: 50 });
    await see(".legend .at", /^2026-01-30$/);

    for (const kind of ["k00", "k01", "k02"]) await press(".legend button", kind);
    assert.ok(!(await hasBands(page)));
  },

  async "an exact trend has no bands, and follows the theme"({ page, phone, run, see }) {
    await run("SELECT kind, strftime(seen, '%Y-%m-%d') AS day, count(*) AS n FROM events GROUP BY ALL WITH ERROR 0");
    await see(".chart[data-kind=lines]", "The 10 largest of 61 series are drawn.");
    await see(".legend button");
    assert.ok(!(await hasBands(page)));
    const before = await pixels(page);
    await page.emulateMedia({ colorScheme: phone ? "light" : "dark" });
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    assert.notDeepEqual(await pixels(page), before);
  },

  async "an aggregate with an alias is a value, wherever it stands"({ run, see }) {
    const from = "FROM (SELECT DATE '2026-01-01' + (i % 5)::INT AS day, 'g' || i % 2 AS g, i FROM range(40) t(i))";
    await run(`SELECT count(*) AS n, day ${from} GROUP BY ALL`);
    await see(".chart[data-kind=lines] .choices", /^nby day$/);
    await run(`SELECT day, round(sum(i), 2) AS total, g ${from} GROUP BY ALL`);
    await see(".chart[data-kind=lines] .choices", /^totalby day, g$/);
  },

  async "groups are bars, with whiskers where they are estimated"({ page, run, see, press, count }) {
    const sql = (from) => `SELECT shop, count(*) AS n, avg(size) AS mean FROM ${from} GROUP BY 1 ORDER BY 1`;
    const drawn = async () => {
      await see(".chart[data-kind=bars] .legend .at");
      return whiskerPixels(page);
    };
    await run(`${sql("events")} WITH ERROR 0`);
    assert.equal(await drawn(), 0);
    await run(sql("by_kind"));
    assert.ok((await drawn()) > 20, "no whiskers");
    await press(".choices button", "mean");
    await page.press(".chart .frame", "End");
    await see(".legend", /^10mean[\d.]+ ± [\d.]+$/);
    await run("SELECT count(*) FROM events");
    assert.equal(await count(".chart"), 0);
  },

  async "no number is cut, and none has noise"({ page, run, texts, see, count, phone, markup }) {
    const sums = (n) => Array.from({ length: n }, (_, i) => `sum(size * ${i + 1}000) AS s${i}`).join(", ");
    await run(`SELECT kind, ${sums(3)} FROM by_kind WHERE id % 5 > 0 GROUP BY 1 ORDER BY 2 DESC LIMIT 3`);
    assert.deepEqual(await misread(page), []);
    if (!phone) assert.equal(await count("#answer [data-cut]"), 0);
    await run(`SELECT kind, ${sums(9)} FROM by_kind WHERE id % 5 > 0 GROUP BY 1 ORDER BY 2 DESC LIMIT 3`);
    for (const left of [0, 90, 170, 5000]) {
      await page.locator("#answer .scroll").evaluate((frame, to) => frame.scrollTo(to, 0), left);
      assert.deepEqual(await misread(page), []);
    }
    assert.equal(await count("#answer td:last-child[data-cut]"), 0);

    await run(`SELECT 19795734.42000013::DOUBLE, 0.1::DOUBLE + 0.2, 1234567890123456::DOUBLE, 1.5e-30,
      9007199254740993 AS "${markup}", 0.1234567890123456789, max(year(seen)) FROM events WITH ERROR 0`);
    await see("#answer th", markup);
    assert.deepEqual(await texts("#answer td"), [
      "19,795,734.42",
      "0.3",
      "1,234,567,890,123,456",
      "1.5e-30",
      "9,007,199,254,740,993",
      "0.1234567890123456789",
      "2026",
    ]);
  },

  async "every row is within reach, and a long cell opens"({ page, run, see, press }) {
    await run("SELECT id, repeat('word ', 200) || 'the end' AS long FROM events ORDER BY id LIMIT 1010");
    await press("#answer [aria-label='Last page']");
    await see("#answer tbody tr:last-child td", /^1009$/);
    await page.press("#answer [aria-label='Previous page']", "Enter");
    await page.keyboard.press("Enter");
    await see("#answer .pager", "951 to 975 of 1,010");
    await page.fill("#answer [aria-label=Page]", "2");
    await page.keyboard.press("Enter");
    await see("#answer tbody td", /^25$/);
    await press("#answer .long");
    await see("dialog", "word the end");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Enter");
    await press("dialog button", "Close");
  },

  async "an export has every row and digit, and its text stays text"(user) {
    const risky = ["=1+1", "+1", "-2+3", "@A1", "\t=1", " =1", "007", "1E5", "1-2", "MAR1", "true", "'x"];
    const texts = [...risky, 'é, "b"\nc', "market 1", ""];
    const rows = texts.map((text) => `('${text.replaceAll("'", "''")}', -9007199254740993)`);
    await user.run(`FROM (VALUES ${rows}, (NULL, 1)) AS t("=name", n)`);
    assert.equal(
      await saved(user, "CSV"),
      [
        `\ufeff"'=name","n"`,
        ...risky.map((text) => `"'${text}",-9007199254740993`),
        `"é, ""b""\nc",-9007199254740993`,
        `"market 1",-9007199254740993`,
        `"",-9007199254740993`,
        ",1",
        "",
      ].join("\r\n"),
    );
    const json = await saved(user, "JSON");
    assert.deepEqual(
      JSON.parse(json).rows.map(([text]) => text),
      [...texts, null],
    );
    assert.match(json, /-9007199254740993/);

    await user.run(trend);
    const [head, ...lines] = (await saved(user, "CSV")).trim().split("\r\n");
    assert.equal(head, `"day","kind","mean","mean_low","mean_high"`);
    assert.equal(lines.length, 90);
    const [day, , mean, low, high] = lines[0].split(",");
    assert.equal(day, "2026-01-01T00:00:00Z");
    assert.ok(+low < +mean && +mean < +high, lines[0]);
  },
};
