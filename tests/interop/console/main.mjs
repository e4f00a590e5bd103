// Uses the console as a person would. console_test.go says what the daemon holds.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import answers from "./answers.mjs";
import { devices, run, withBrowser } from "./browser.mjs";
import editor from "./editor.mjs";
import views from "./views.mjs";
import workload from "./workload.mjs";

const setting = JSON.parse(process.argv[2]),
  url = `http://${setting.address}/`,
  phone = setting.device === "phone";

// A time that is drawn in the browser's zone would show in this one.
await withBrowser({ ...devices[setting.device], timezoneId: "America/Los_Angeles" }, async (page) => {
  const faults = [],
    asked = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (line) => {
    if (line.type() === "error" && !line.text().startsWith("Failed to load resource")) faults.push(line.text());
  });
  page.on("request", (request) => {
    if (
      !request
        .url()
        .replace(/^blob:/, "")
        .startsWith(url)
    )
      faults.push(`asked for ${request.url()}`);
    if (request.url() === `${url}v1/query`) asked.push(request.postDataJSON().sql);
  });
  const find = (selector, hasText) => page.locator(selector, { hasText }).first();
  const press = (selector, text, options) => find(selector, text)[phone ? "tap" : "click"](options);
  const user = {
    ...setting,
    page,
    url,
    phone,
    asked,
    find,
    press,
    run: (sql) => run(page, sql),
    see: (selector, text) => find(selector, text).waitFor(),
    texts: (selector) => page.locator(selector).allTextContents(),
    count: (selector) => page.locator(selector).count(),
    point: (selector, position) => find(selector)[phone ? "tap" : "hover"]({ position }),
    open: (view) => press("nav a", view),
    refreshed: async () => {
      // Once the second is asked for, the first has been drawn.
      await page.waitForResponse("**/console/overview");
      await page.waitForRequest("**/console/overview");
    },
    stratad: (...args) => execFileSync(setting.binary, args, { encoding: "utf8", stdio: "pipe" }),
  };

  await page.goto(url);
  for (const [name, step] of Object.entries({ ...workload, ...answers, ...editor, ...views })) {
    console.log(name);
    await step(user);
    const { width } = devices[setting.device].viewport;
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, "the page is too wide");
    assert.equal(await user.count("main img, #alerts img, dialog img"), 0, "stored text became markup");
    assert.deepEqual(faults, []);
  }
});
