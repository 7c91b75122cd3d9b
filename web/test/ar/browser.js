// Chromium, and a server that gives it this package with no bundler.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import { chromium } from "playwright-core";

const TYPES = { ".js": "text/javascript", ".html": "text/html", ".wasm": "application/wasm" };

/** Serves web/ and, under their names, other `folders`. */
export async function serve(folders = {}) {
  const root = fileURLToPath(new URL("../..", import.meta.url));
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const [, first, ...rest] = pathname.split("/");
    const path = folders[first] ? join(folders[first], ...rest) : join(root, pathname);
    const body = await readFile(path).catch(() => undefined);
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, {
      "content-type": type,
      "access-control-allow-origin": "*",
    });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, close: () => server.close().closeAllConnections() };
}

export function launch(...flags) {
  return chromium.launch({
    executablePath:
      process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--enable-unsafe-swiftshader",
      "--disable-background-networking",
      "--disable-quic",
      ...flags,
    ],
  });
}
