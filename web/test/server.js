// Gives a browser this package with no bundler.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath, URL } from "node:url";

const TYPES = { ".js": "text/javascript", ".html": "text/html", ".wasm": "application/wasm" };

/** Serves web/ and, under their names, other `folders`. `report` is the JSON that a page posts. */
export async function serve(folders = {}) {
  const root = fileURLToPath(new URL("..", import.meta.url));
  folders = { node_modules: join(root, "../node_modules"), ...folders };
  let tell;
  const report = new Promise((resolve) => (tell = resolve));
  const server = createServer(async (request, response) => {
    if (request.method === "POST") return response.end(tell(await json(request)));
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
  return { port: server.address().port, report, close: () => server.close().closeAllConnections() };
}
