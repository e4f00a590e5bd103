// Takes docs/console.png from a daemon that holds the flights, with a 20% sample by origin:
//   node screenshot.mjs URL FILE
import { run, withBrowser } from "./browser.mjs";

const [url, path] = process.argv.slice(2);

await withBrowser({ viewport: { width: 1200, height: 730 }, deviceScaleFactor: 1.5 }, async (page) => {
  await page.goto(url);
  await page.locator("#schema button").first().waitFor();
  await run(
    page,
    `SELECT date_trunc('month', date) AS month, origin, count(*) AS late
FROM flights WHERE origin IN ('ORD', 'DFW', 'LAX') AND delay > 0 AND date < '2001-07-01'
GROUP BY ALL ORDER BY ALL`,
  );
  await page.press(".chart .frame", "Home");
  await page.press(".chart .frame", "ArrowRight");
  await page.locator(".chart .frame").blur();
  await page.evaluate(() => (document.documentElement.style.overflow = "hidden"));
  await page.waitForTimeout(1000);
  await page.screenshot({ path });
});
