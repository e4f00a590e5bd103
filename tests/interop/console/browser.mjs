// Opens the console in headless Chromium.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

const { chromium } = createRequire(join(process.env.STRATAD_TOOLS, "node", "/"))("playwright-core");

// The limit is only to end a hung test.
const timeout = 120_000;

export async function withBrowser(options, use) {
  const profile = mkdtempSync(join(tmpdir(), "stratad-chromium-"));
  const browser = await chromium.launchPersistentContext(profile, {
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    ignoreDefaultArgs: true,
    args: [
      "--headless",
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      `--user-data-dir=${profile}`,
      "--remote-debugging-pipe",
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
      "about:blank",
    ],
    timeout,
    ...options,
  });
  try {
    browser.setDefaultTimeout(timeout);
    await use(browser.pages()[0]);
  } finally {
    await browser.close();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const devices = {
  desktop: { viewport: { width: 1280, height: 800 }, colorScheme: "light" },
  phone: { viewport: { width: 390, height: 800 }, colorScheme: "dark", hasTouch: true, isMobile: true },
};

// run puts a query in the editor, and waits for what comes of it.
export async function run(page, sql) {
  await page.fill("#sql", sql);
  await page.press("#sql", "Control+Enter");
  await page.locator("#answer[aria-busy=false]").waitFor();
}
