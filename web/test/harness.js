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
export const inRepository = (path) => join(root, path);

// The place is fixed, so that Go links once for all the test files.
const binary = join(root, "web/node_modules/.cache/sluice");

/** Collects what a child process prints. `waitFor` gives a pattern's match, or fails if the process ends first. */
export function captureOutput(child) {
  const streams = [child.stdout, child.stderr];
  const output = { text: "", waitFor };
  for (const stream of streams) {
    stream.on("data", (chunk) => {
      output.text += chunk;
    });
  }

  function waitFor(pattern) {
    return new Promise((resolve, reject) => {
      const check = () => {
        const match = pattern.exec(output.text);
        if (match) resolve(match);
      };

      for (const stream of streams) stream.on("data", check);
      child.on("exit", () => reject(new Error(`${child.spawnfile} ended: ${output.text}`)));
      check();
    });
  }

  return output;
}

/** Builds Sluice and serves it from an empty folder, away from the checkout. */
export async function startSluice({ args = [], env = {} } = {}) {
  execFileSync("go", ["build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "."], { cwd: root });
  const folder = mkdtempSync(join(tmpdir(), "sluice-console-"));
  let server;
  const sluice = {
    folder,
    files: join(folder, "data", "files"),

    /** Starts the server; after `halt`, at the same address and on the same data. */
    async start() {
      const listen = sluice.url ? new URL(sluice.url).host : "127.0.0.1:0";
      server = spawn(binary, ["serve", "--listen", listen, "--data", "data", ...args], {
        cwd: folder,
        env: { ...process.env, ...env },
      });
      sluice.output = captureOutput(server);
      const [, url] = await sluice.output.waitFor(/Sluice is at (\S+)\n/);
      sluice.url = url;
    },
    async halt() {
      const wasRunning = server.kill();
      if (wasRunning) await once(server, "exit");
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
  const suite = { journey, open };
  before(async () => {
    suite.sluice = await startSluice(options);
    suite.browser = await startChromium();
  });
  after(async () => {
    await suite.browser?.close();
    await suite.sluice?.stop();
  });

  const faults = [];

  /** Opens a page in a profile of its own, as another person would. */
  async function open(path, profile = {}) {
    const context = await suite.browser.newContext({
      baseURL: suite.sluice.url,
      viewport: { width: 1280, height: 760 },
      locale: "en-US",
      reducedMotion: "reduce",
      ...profile,
    });
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => {
      const { origin } = new URL(request.url());
      if (origin !== new URL(suite.sluice.url).origin) faults.push(`loaded ${request.url()}`);
    });
    page.on("console", (message) => {
      if (/Content.Security/.test(message.text())) faults.push(message.text());
    });
    await page.goto(path);
    return page;
  }

  function journey(name, path, scenario, profile) {
    test(name, async () => {
      faults.length = 0;
      const page = await open(path, profile);
      try {
        await scenario(page, suite.sluice);
      } catch (error) {
        if (process.env.SCREENSHOTS) {
          await page.screenshot({ path: join(process.env.SCREENSHOTS, `failed-${name.replace(/\W+/g, "-")}.png`) });
        }
        throw error;
      } finally {
        await Promise.all(suite.browser.contexts().map((context) => context.close()));
      }
      assert.deepEqual(faults, []);
    });
  }

  return suite;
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
    const reports = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${theme}: ${id}: ${node.html.slice(0, 200)}: ${node.failureSummary}`),
    );
    assert.deepEqual(reports, []);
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
      // eslint-disable-next-line no-restricted-properties -- Charts redraw after a resize, and nothing is asserted here.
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
