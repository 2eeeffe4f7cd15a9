import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../../test/git.ts";
import { builtPages } from "./pages.ts";

async function serveFiles(names: string[]) {
  const folder = join(tempFolder(), "out");
  for (const name of names) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), name.endsWith(".gz") ? gzipSync(name) : name);
  }
  const server = createServer(builtPages(folder));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return (path: string, init = {}) => fetch(`http://127.0.0.1:${server.address().port}${path}`, init);
}

test("each address gets its own page, or the one that was built for any id or name", async () => {
  const expected = {
    "/?q=1": "index.html",
    "/flow-runs/27": "flow-runs/_.html",
    "/flow-runs/27.txt?_rsc=a": "flow-runs/_.txt",
    "/flow-runs/27/__next._tree.txt": "flow-runs/_/__next._tree.txt",
    "/flows/": "flows.html",
    "/flows/new": "flows/new.html",
    "/flows/ship": "flows/_.html",
    "/flows/ship/edit": "flows/_/edit.html",
    "/flow-runs/27/more": "404.html",
  };
  const get = await serveFiles(["../secret.html", ...Object.values(expected)]);
  for (const [path, file] of Object.entries(expected)) expect(await (await get(path)).text()).toBe(file);
  expect((await get("/..%2Fsecret")).status).toBe(404);
  expect((await get("/", { method: "POST" })).status).toBe(405);
});

test("scripts come compressed where the browser can take that, and only they are kept for good", async () => {
  const get = await serveFiles(["index.html", "_next/static/a.js", "_next/static/a.js.gz"]);
  const script = await get("/_next/static/a.js");
  expect(await script.text()).toBe("_next/static/a.js.gz");
  expect(script.headers.get("content-type")).toContain("javascript");
  expect(script.headers.get("cache-control")).toContain("immutable");
  const plain = await get("/_next/static/a.js", { headers: { "accept-encoding": "identity" } });
  expect(await plain.text()).toBe("_next/static/a.js");
  expect((await get("/")).headers.get("cache-control")).toBe("no-cache");
});

test("a checkout that is not built says so", async () => {
  const reply = await (await serveFiles([]))("/");
  expect([reply.status, await reply.text()]).toEqual([503, expect.stringContaining("npm run build")]);
});
