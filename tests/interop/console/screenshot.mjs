// Takes docs/console.png from a daemon that holds the flights: node screenshot.mjs URL FILE [light|dark] [WIDTH]
import { run, withBrowser } from "./browser.mjs";

const [url, path, colorScheme = "light", width = 1360] = process.argv.slice(2);

await withBrowser({ colorScheme, viewport: { width: +width, height: 1600 }, deviceScaleFactor: 1.5 }, async (page) => {
  await page.goto(url);
  await page.locator(".stratum").first().waitFor();
  // Long enough for the rate to draw a line.
  await page.waitForTimeout(12_000);
  await run(page, "SELECT origin, count(*) AS flights, avg(delay) AS mean_delay\nFROM flights WHERE distance > 500\nGROUP BY origin ORDER BY flights DESC LIMIT 10\nWITH ERROR");
  await page.locator("#sql").blur();
  const { y, height } = await page.locator("main").boundingBox();
  await page.setViewportSize({ width: +width, height: Math.ceil(y + height) });
  await page.screenshot({ path });
});
