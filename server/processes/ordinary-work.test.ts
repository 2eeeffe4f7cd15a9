import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import which from "which";
import { canaryServer, runInside, setVariables } from "../../test/boundary.ts";
import { tempFolder, writeFiles } from "../../test/git.ts";
import { testCache } from "../../test/test-cache.ts";

/** Runs a script in a project with these files, with a cache as every step has, and no grant. */
async function work(files, script, more = {}) {
  const [cwd, cache] = [tempFolder(), tempFolder()];
  writeFiles(cwd, files);
  const { ok, output } = await runInside(`set -e; ${script}`, { cwd, cache, ...more });
  return { cwd, cache, ok, output };
}

/** Serves the package `greeting` to those who have the token. */
async function privateRegistry() {
  const folder = tempFolder();
  const manifest = { name: "greeting", version: "1.0.0" };
  writeFiles(folder, {
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": 'console.log("hello")',
  });
  const tarball = execFileSync("tar", ["cz", "package"], { cwd: folder });
  const registry = await canaryServer((request, response) => {
    if (request.headers.authorization !== "Bearer hush") return response.writeHead(401).end();
    if (request.url.endsWith(".tgz")) return response.end(tarball);
    const version = { ...manifest, dist: { tarball: `${registry.url}/greeting/-/greeting-1.0.0.tgz` } };
    response.end(
      JSON.stringify({ ...manifest, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } }),
    );
  });
  const npmrc = `registry=${registry.url}/\n//${registry.host}/:_authToken=\${NPM_TOKEN}\naudit=false\nupdate-notifier=false\n`;
  writeFiles(folder, { ".npmrc": npmrc });
  setVariables({
    npm_config_userconfig: undefined,
    NPM_CONFIG_USERCONFIG: join(folder, ".npmrc"),
    NPM_TOKEN: "hush",
  });
  setVariables({ npm_config_registry: undefined });
}

const installed = ["pnpm/node_modules/.bin", "go/bin"].map((folder) => join(testCache, folder));
process.env.PATH = [process.env.PATH, ...installed].join(delimiter);

const has = (program) => which.sync(program, { nothrow: true }) !== null;

describe.runIf(process.platform === "linux")("with no settings", () => {
  for (const manager of ["npm", "pnpm"]) {
    test.runIf(has(manager))(
      `${manager} installs from a private registry in a set-up, and steps lack its token`,
      async () => {
        await privateRegistry();
        const files = {
          "package.json": '{"dependencies": {"greeting": "1"}, "scripts": {"test": "node -r greeting -e 0"}}',
        };
        const { cwd, cache, output } = await work(files, `${manager} install; ${manager} test`, {
          installs: true,
        });
        expect(output).toMatch(/^hello$/m);
        expect(readdirSync(cwd).filter((name) => name.startsWith("."))).toEqual([]);
        expect(readdirSync(cache)).toContain(manager === "npm" ? "npm" : "pnpm-store");
        expect((await work({}, "cat ~/.npmrc; env")).output).not.toMatch(/hush|authToken/);
      },
    );
  }

  test.runIf(has("python3"))("pip installs into a virtual environment from the machine's index", async () => {
    const folder = tempFolder();
    writeFiles(folder, {
      "greeting.py": 'print("hello")',
      "greeting-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n",
      "greeting-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "greeting-1.dist-info/RECORD": "",
    });
    const wheel = "greeting-1-py3-none-any.whl";
    execFileSync("python3", ["-m", "zipfile", "-c", wheel, "greeting.py", "greeting-1.dist-info"], {
      cwd: folder,
    });
    const { url } = await canaryServer((request, response) =>
      request.url.endsWith(".whl")
        ? response.end(readFileSync(join(folder, wheel)))
        : response.setHeader("content-type", "text/html").end(`<a href="/${wheel}">${wheel}</a>`),
    );
    setVariables({ PIP_INDEX_URL: `${url}/simple`, PIP_EXTRA_INDEX_URL: `${url}/simple`, PIP_NO_INDEX: "0" });
    const script =
      "python3 -m venv --without-pip env; python3 -m pip --python env/bin/python install greeting; env/bin/python -m greeting";
    expect((await work({}, script)).output).toMatch(/^hello$/m);
  });

  test.runIf(has("cargo"))("cargo builds and tests", async () => {
    const files = {
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"',
      "src/lib.rs": "#[test] fn works() {}",
    };
    expect((await work(files, "cargo test --lib")).output).toContain("1 passed");
  });

  test.runIf(has("go"))("Go builds and runs", async () => {
    const files = { "go.mod": "module shop", "main.go": 'package main\nfunc main() { println("hello") }' };
    expect((await work(files, "go run .")).output).toBe("hello\n");
  });

  test.runIf(has("chromium"))("Chromium shows a page that is served inside the sandbox", async () => {
    const script = `
      const server = require("http").createServer((_, reply) => reply.end("hello")).listen(0, () => {
        const flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"];
        require("child_process").spawn("chromium", [...flags, "http://localhost:" + server.address().port], { stdio: "inherit" })
          .on("exit", process.exit);
      });`;
    expect((await work({ "show.cjs": script }, "node show.cjs")).output).toMatch(/<body>.*hello/);
  });
});
