import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

/** An npm registry on loopback with one package. Each version has its `files`, of which `cli.js` is the program. */
export async function npmRegistry(
  name: string,
  program: string,
  releases: Record<string, { files: Record<string, string>; postinstall?: string }>,
) {
  const folder = mkdtempSync(join(tmpdir(), "needs-you-npm-"));
  const versions = {};
  const server = createServer(({ url }, response) =>
    response.end(
      url.endsWith(".tgz")
        ? readFileSync(join(folder, url))
        : JSON.stringify({ name, versions, "dist-tags": { latest: Object.keys(versions).at(-1) } }),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${server.address().port}`;
  mkdirSync(join(folder, "package"));
  for (const [version, { files, postinstall }] of Object.entries(releases)) {
    const manifest = {
      name,
      version,
      type: "module",
      bin: { [program]: "cli.js" },
      scripts: { postinstall },
    };
    for (const [file, text] of Object.entries({ "package.json": JSON.stringify(manifest), ...files }))
      writeFileSync(join(folder, "package", file), text);
    await execa("tar", ["czf", `${version}.tgz`, "package"], { cwd: folder });
    versions[version] = { ...manifest, dist: { tarball: `${address}/${version}.tgz` } };
  }
  return {
    /** Points npm at it. */
    env: {
      npm_config_registry: address,
      NPM_CONFIG_REGISTRY: address,
      npm_config_cache: join(folder, "cache"),
      npm_config_update_notifier: "false",
    },
    close() {
      server.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/**
 * A whole ACP agent in one file, with two ways to sign in. Its result is its stored token and the key that it was
 * given.
 */
export const smallAgent = `
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
const file = process.env.HOME + "/.small/token";
const signIn = (token) => (mkdirSync(process.env.HOME + "/.small", { recursive: true }), writeFileSync(file, token), {});
if (process.argv.includes("--setup")) signIn("from-terminal"), process.exit();
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const authMethods = [
  { id: "browser", name: "Sign in with <b>Small</b>" },
  { id: "setup", name: "Set up", type: "terminal", args: ["--setup"] },
  { id: "key", name: "Use a key", type: "env_var", vars: [{ name: "SMALL_API_KEY" }] },
];
const methods = {
  initialize: () => ({ protocolVersion: 1, authMethods }),
  authenticate: () => signIn("from-browser"),
  "session/new": () => (readFileSync(file), { sessionId: "one" }),
  "session/prompt"({ sessionId }) {
    const result = [readFileSync(file, "utf8"), process.env.SMALL_API_KEY ?? "no key"];
    const content = { type: "text", text: "~~~json\\n".replaceAll("~", "\`") + JSON.stringify({ result }) + "\\n\`\`\`" };
    send({ method: "session/update", params: { sessionId, update: { sessionUpdate: "agent_message_chunk", content } } });
    return { stopReason: "end_turn" };
  },
};
createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  try {
    send({ id, result: methods[method](params) });
  } catch {
    send({ id, error: { code: -32000, message: "Authentication required" } });
  }
});
`;
