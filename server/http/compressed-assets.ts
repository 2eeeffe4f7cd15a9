import { createReadStream, globSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { packageRoot } from "../package-files.ts";

/**
 * Sends the Brotli copy that the build made of a script or stylesheet, and says whether there was one.
 * It is a seventh smaller than Next's gzip, and a page that loads more code need not wake Next for it.
 */
export function compressedAssets() {
  const cwd = join(packageRoot, ".next/static");
  const copies = new Map(
    globSync("**/*.br", { cwd }).map((file) => [`/_next/static/${file.slice(0, -3)}`, join(cwd, file)]),
  );
  return async ({ method, url = "", headers }: IncomingMessage, response: ServerResponse) => {
    const copy = method === "GET" && /\bbr(,|$)/.test(String(headers["accept-encoding"])) && copies.get(url);
    if (!copy) return false;
    response.writeHead(200, {
      "content-type": `text/${url.endsWith(".css") ? "css" : "javascript"}; charset=utf-8`,
      "content-encoding": "br",
      "cache-control": "public, max-age=31536000, immutable",
      vary: "Accept-Encoding",
    });
    await pipeline(createReadStream(copy), response);
    return true;
  };
}
