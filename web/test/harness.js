import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";

/** Builds Sluice and serves it from an empty folder, away from the checkout. */
export async function startSluice() {
  const folder = mkdtempSync(join(tmpdir(), "sluice-console-"));
  const binary = join(folder, "sluice");
  execFileSync("go", ["build", "-o", binary, "."], { cwd: new URL("../..", import.meta.url) });
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0", "--data", "data"], { cwd: folder });
  const url = await new Promise((resolve, reject) => {
    let said = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        const found = /Sluice is at (\S+)\n/.exec((said += chunk));
        if (found) resolve(found[1]);
      });
    }
    server.on("exit", () => reject(new Error(`Sluice ended: ${said}`)));
  });
  const stop = async () => {
    server.kill();
    await once(server, "exit");
    rmSync(folder, { recursive: true });
  };
  return { url, files: join(folder, "data", "files"), stop };
}

export function startChromium() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
