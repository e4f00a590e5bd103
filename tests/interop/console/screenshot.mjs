// Takes docs/console.png from a daemon that holds the flights: node screenshot.mjs URL FILE
import { run, withBrowser } from "./browser.mjs";

const [url, path] = process.argv.slice(2);

await withBrowser({ viewport: { width: 1200, height: 800 }, deviceScaleFactor: 1.5 }, async (page) => {
  await page.goto(url);
  await page.locator("#schema button").first().waitFor();
  await run(
    page,
    `SELECT date_trunc('month', date) AS month, origin, avg(distance) AS miles
FROM flights WHERE origin IN ('ORD', 'ATL', 'LAX') AND hour(date) > 6 AND date < '2001-07-01'
GROUP BY ALL ORDER BY ALL`,
  );
  await page.press(".chart .frame", "Home");
  await page.press(".chart .frame", "ArrowRight");
  await page.locator(".chart .frame").blur();
  await page.screenshot({ path });
});
