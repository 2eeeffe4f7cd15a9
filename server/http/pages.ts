import { createReadStream, globSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join, relative } from "node:path";
import { pipeline } from "node:stream/promises";
import { getMimeType } from "hono/utils/mime";
import { packageRoot } from "../package-files.ts";

export type Pages = (incoming: IncomingMessage, response: ServerResponse) => Promise<void>;

/** The copies that the build makes, the smallest first. Browsers ask for Brotli only over HTTPS and on loopback. */
const encodings = [
  { name: "br", ending: ".br" },
  { name: "gzip", ending: ".gz" },
];

/** More than any page's path has, so that a very long one costs no more than a short one. */
const MAX_PARTS = 12;

/**
 * Serves the files that Next.js built. They hold no data, which the pages fetch from the API, so Next.js
 * itself need not run.
 */
export function builtPages(folder = join(packageRoot, "out")): Pages {
  let files = new Set<string>();

  return async ({ method, url = "", headers }, response) => {
    if (files.size === 0) files = filesIn(folder);
    if (files.size === 0) {
      response.writeHead(503, { "content-type": "text/plain; charset=utf-8" });
      return void response.end('The pages are not built. Run "npm run build" in the checkout.\n');
    }
    if (method !== "GET" && method !== "HEAD")
      return void response.writeHead(405, { allow: "GET, HEAD" }).end();

    const found = filesFor(new URL(`http://server${url}`).pathname).find((file) => files.has(file));
    const file = found ?? "/404.html";
    const accepted = String(headers["accept-encoding"]).split(/\s*,\s*/);
    const copy = encodings.find(({ name, ending }) => accepted.includes(name) && files.has(file + ending));
    response.writeHead(found ? 200 : 404, {
      "content-type": getMimeType(file) ?? "application/octet-stream",
      "cache-control": file.startsWith("/_next/static/") ? "public, max-age=31536000, immutable" : "no-cache",
      vary: "Accept-Encoding",
      ...(copy && { "content-encoding": copy.name }),
    });
    // It fails when the browser leaves, and closes the reply itself.
    await pipeline(createReadStream(join(folder, file + (copy?.ending ?? ""))), response).catch(() => {});
  };
}

function filesIn(cwd: string): Set<string> {
  const entries = globSync("**", { cwd, withFileTypes: true }).filter((entry) => entry.isFile());
  return new Set(entries.map(({ parentPath, name }) => `/${relative(cwd, join(parentPath, name))}`));
}

/**
 * The files that could answer a path. A page such as `/flow-runs/[id]` is built once, with `_` for the id.
 * Beside each page's HTML are `.txt` files, which the browser reads when it follows a link.
 */
function filesFor(path: string): string[] {
  const page = path.replace(/\/$/, "") || "/index";
  const parts = page.split("/").slice(0, MAX_PARTS);
  const general = parts.map((part, index) =>
    parts.with(index, part.endsWith(".txt") ? "_.txt" : "_").join("/"),
  );
  return [page, ...general].flatMap((each) => [each, `${each}.html`]);
}
