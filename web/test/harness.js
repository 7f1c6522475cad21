import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
// The place is fixed, so that Go links once for all the test files.
const binary = join(root, "web/node_modules/.cache/sluice");

/** Builds Sluice and serves it from an empty folder, away from the checkout. */
export async function startSluice({ args = [], env = {} } = {}) {
  execFileSync("go", ["build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "."], { cwd: root });
  const folder = mkdtempSync(join(tmpdir(), "sluice-console-"));
  let server;
  const sluice = {
    folder,
    files: join(folder, "data", "files"),
    said: "",
    /** Starts the server; after `halt`, at the same address and on the same data. */
    async start() {
      const listen = sluice.url ? new URL(sluice.url).host : "127.0.0.1:0";
      server = spawn(binary, ["serve", "--listen", listen, "--data", "data", ...args], {
        cwd: folder,
        env: { ...process.env, ...env },
      });
      sluice.said = "";
      sluice.url = await new Promise((resolve, reject) => {
        for (const stream of [server.stdout, server.stderr]) {
          stream.on("data", (chunk) => {
            const found = /Sluice is at (\S+)\n/.exec((sluice.said += chunk));
            if (found) resolve(found[1]);
          });
        }
        server.on("exit", () => reject(new Error(`Sluice ended: ${sluice.said}`)));
      });
    },
    async halt() {
      if (server.kill()) await once(server, "exit");
    },
    async stop() {
      await sluice.halt();
      rmSync(folder, { recursive: true });
    },
    /** Calls a route under /api/v1, which must succeed. */
    async api(method, path, body, headers = {}) {
      const response = await fetch(`${sluice.url}/api/v1/${path}`, {
        method,
        body: body && JSON.stringify(body),
        headers: { "Content-Type": "application/json", ...headers },
      });
      const text = await response.text();
      assert.ok(response.ok, `${method} ${path}: ${text}`);
      return text && JSON.parse(text);
    },
  };
  await sluice.start();
  return sluice;
}

export function startChromium() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Gives a test file its own server and browser. `journey(name, path, scenario)` is a test in a fresh profile,
 * which also fails on an uncaught error, a breach of the content policy, or a request to another host.
 */
export function useConsole(options) {
  const it = { journey, open };
  before(async () => {
    it.sluice = await startSluice(options);
    it.browser = await startChromium();
  });
  after(async () => {
    await it.browser?.close();
    await it.sluice?.stop();
  });

  const faults = [];
  /** Opens a page in a profile of its own, as another person would. */
  async function open(path, profile = {}) {
    const context = await it.browser.newContext({
      baseURL: it.sluice.url,
      viewport: { width: 1280, height: 760 },
      locale: "en-US",
      reducedMotion: "reduce",
      ...profile,
    });
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "request",
      (request) =>
        new URL(request.url()).origin === new URL(it.sluice.url).origin || faults.push(`loaded ${request.url()}`),
    );
    page.on("console", (message) => /Content.Security/.test(message.text()) && faults.push(message.text()));
    await page.goto(path);
    return page;
  }

  function journey(name, path, scenario, profile) {
    test(name, async () => {
      faults.length = 0;
      const page = await open(path, profile);
      try {
        await scenario(page, it.sluice);
      } catch (error) {
        if (process.env.SCREENSHOTS)
          await page.screenshot({ path: join(process.env.SCREENSHOTS, `failed-${name.replace(/\W+/g, "-")}.png`) });
        throw error;
      } finally {
        await Promise.all(it.browser.contexts().map((context) => context.close()));
      }
      assert.deepEqual(faults, []);
    });
  }
  return it;
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

async function inBothThemes(page, look) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor({ state: "attached" });
    await page.evaluate(
      "Promise.allSettled(document.getAnimations().filter((a) => a instanceof CSSTransition).map((a) => a.finished))",
    );
    await look(colorScheme);
  }
}

/** Fails if axe finds anything serious in what the page shows, in either theme. */
export async function checkAccessibility(page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  await inBothThemes(page, async (theme) => {
    // Only colours differ between the themes.
    const options = { resultTypes: ["violations"], runOnly: theme === "dark" ? ["color-contrast"] : undefined };
    const violations = await page.evaluate(`axe.run(${JSON.stringify(options)}).then((result) => result.violations)`);
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(
      serious.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${theme}: ${id}: ${node.html.slice(0, 200)}: ${node.failureSummary}`),
      ),
      [],
    );
  });
}

/** With SCREENSHOTS set to a folder, saves the page there at two widths and in both themes. */
export async function screenshot(page, name) {
  if (!process.env.SCREENSHOTS) return;
  for (const [width, height] of [
    [1920, 1080],
    [1280, 760],
  ]) {
    await page.setViewportSize({ width, height });
    await inBothThemes(page, async (theme) => {
      await page.waitForTimeout(200);
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${width}-${theme}.png`) });
    });
  }
}

/** Both of the above. */
export async function inspect(page, name) {
  await screenshot(page, name);
  await checkAccessibility(page);
}
