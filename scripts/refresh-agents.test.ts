import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../test/git.ts";

test("the list keeps the agents that install from npm by name, except the built-in ones", async () => {
  const entry = (id, distribution) => ({
    id,
    name: id,
    license: "MIT",
    repository: "https://example.com",
    distribution,
  });
  const agents = [
    entry("mine", { npx: { package: "@us/mine@1.0.0", args: ["--acp"] } }),
    entry("codex-acp", { npx: { package: "@agentclientprotocol/codex-acp@1.0.0" } }),
    entry("python", { uvx: { package: "python" } }),
    entry("from-git", { npx: { package: "github:us/mine" } }),
    entry("../up", { npx: { package: "up" } }),
  ];
  const server = createServer((_request, response) => response.end(JSON.stringify({ agents })));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const file = join(tempFolder(), "registry.json");
  const address = `http://127.0.0.1:${server.address().port}`;
  await execa(process.execPath, [join(import.meta.dirname, "refresh-agents.ts"), address, file]);
  expect(JSON.parse(readFileSync(file, "utf8")).agents).toMatchObject([
    { name: "mine", npmPackage: "@us/mine", args: ["--acp"], website: "https://example.com" },
  ]);
});
