import { createHash, randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { boundaryFor, canaryServer, runInside, setVariables } from "../../../test/boundary.ts";
import { tempFolder } from "../../../test/git.ts";
import { accessSchema } from "../../settings/access.ts";
import { parseHost } from "../../settings/hosts.ts";
import { explainFailure } from "../explain-failure.ts";
import { isGranted, isTelemetry, mayResolveTo } from "./host-rules.ts";

describe.runIf(process.platform === "linux")("the sandbox's network", () => {
  test("a port of this machine is out of reach, directly and through the proxy", async () => {
    const { url, host, requests } = await canaryServer();
    const { output, refused } = await runInside(`curl -sS ${url}; curl -sS --noproxy '' ${url}`);
    expect(output).toMatch(/connect.*\nThe sandbox refused/);
    expect([refused, requests]).toEqual([[host], []]);
  });

  test("a granted port works by plain TCP, for large bodies in both directions", async () => {
    const body = randomBytes(3_000_000);
    const { url, host, port } = await canaryServer((request, response) =>
      request.method === "GET" ? response.end(body) : request.pipe(response),
    );
    const script = `curl -sS --noproxy '*' ${url} | curl -sS --noproxy '*' --data-binary @- ${url} | sha256sum`;
    for (const grant of [host, `localhost:${port}`])
      expect((await runInside(script, { hosts: [grant] })).output).toContain(
        createHash("sha256").update(body).digest("hex"),
      );
  });

  test("two sandboxes serve on the same port at once, which this machine uses too", async () => {
    const { port, requests } = await canaryServer();
    const cwd = tempFolder();
    const serve = (name, other) => `${process.execPath} -e '
      require("http").createServer((_, reply) => reply.end("${name}")).listen(${port}, async () => {
        fs.writeFileSync("${name}", "");
        while (!fs.existsSync("${other}")) await new Promise((go) => setTimeout(go, 10));
        console.log(await (await fetch("http://localhost:${port}")).text());
        process.exit();
      })'`;
    const both = await Promise.all([
      runInside(serve("a", "b"), { cwd }),
      runInside(serve("b", "a"), { cwd }),
    ]);
    expect([both.map(({ output }) => output), requests]).toEqual([["a\n", "b\n"], []]);
  });

  test("granted hosts and the machine's mirror go through the machine's proxy, and others are refused", async () => {
    const upstream = await canaryServer();
    upstream.server.on("connect", (request, socket) => {
      upstream.requests.push(request.url);
      socket.end("HTTP/1.1 200 OK\r\n\r\n");
    });
    const proxy = upstream.url.replace("//", "//user:hush@");
    setVariables({
      http_proxy: proxy,
      https_proxy: proxy,
      no_proxy: "",
      PIP_INDEX_URL: "http://mirror.test/simple",
    });
    const addresses = [
      "http://a.corp.test/",
      "https://b.corp.test/",
      "http://mirror.test/",
      "https://other.invalid/",
      "http://corp.test:81/",
    ];
    const script = `env | grep hush; for address in ${addresses.join(" ")}; do curl -s $address; done`;
    const { refused, output } = await runInside(script, { hosts: ["*.corp.test"] });
    expect(upstream.requests).toEqual(["http://a.corp.test/", "b.corp.test:443", "http://mirror.test/"]);
    expect(refused).toEqual(["other.invalid", "corp.test:81"]);
    expect(output).not.toContain("hush");
  });

  test("a tunnel reaches a granted host where the machine has no proxy", async () => {
    const { url, host } = await canaryServer();
    expect((await runInside(`curl -sS -p --noproxy '' ${url}`, { hosts: [host] })).output).toBe("canary");
  });
});

test.each([
  ["docs.example.test", "DOCS.example.test.:443", true],
  ["docs.example.test", "xdocs.example.test:443", false],
  ["*.example.test", "a.b.example.test:80", true],
  ["*.example.test", "badexample.test:80", false],
  ["example.test:8080", "example.test:443", false],
  ["127.0.0.1:5432", "0x7f.1:5432", true],
])("the grant %s covers %s: %s", (grant, target, covers) => {
  expect(isGranted([parseHost(grant)], parseHost(target))).toBe(covers);
});

test.each([
  ["a.test", "a.test:443", "192.0.2.1", true],
  ["a.test", "a.test:443", "127.0.0.1", false],
  ["a.test:443", "a.test:443", "::ffff:127.0.0.1", false],
  ["a.test", "a.test:5432", "0.0.0.0", false],
  ["*.a.test:8080", "b.a.test:8080", "::1", false],
  ["a.test:8080", "a.test:8080", "127.0.0.1", true],
  ["a.test:8080", "a.test:8080", "169.254.1.1", false],
  ["a.test", "a.test:80", "fe80::1", false],
])("with the grant %s, %s may resolve to %s: %s", (grant, target, address, may) => {
  expect(mayResolveTo([parseHost(grant)], parseHost(target), address)).toBe(may);
});

test("the failure of a program that ignores the proxy is explained", () => {
  expect(explainFailure(boundaryFor(), "Error: getaddrinfo EAI_AGAIN db.test")).toContain("HTTPS_PROXY");
  expect(explainFailure(boundaryFor(), "OSError: [Errno 111] Connection refused")).toContain("access.hosts");
  expect(explainFailure(boundaryFor(), "2 tests failed")).toBe("");
});

test("telemetry is told from hosts that work may need", () => {
  const hosts = ["telemetry.shop.test", "o1.ingest.sentry.test", "docs.shop.test", "api.shop.test:8080"];
  expect(hosts.map(isTelemetry)).toEqual([true, true, false, false]);
});

test.each([
  [{ hosts: ["https://a.test/"] }, "no scheme"],
  [{ hosts: ["localhost"] }, "must name a port"],
  [{ hosts: ["a.test:70000"] }, "must be a host"],
  [{ read: ["datasets"] }, "full path"],
  [{ env: ["A=1"] }, "without its value"],
  [{ env: ["DATABASE_URL"] }, "server's own"],
])("the grant %j is refused", (access, message) => {
  expect(accessSchema.safeParse(access).error.message).toContain(message);
});
