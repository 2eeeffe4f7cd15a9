import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { git, tempFolder } from "./git.ts";

/** Stands in for github.com/team/shop on loopback: git over HTTP, and the REST routes for pull requests. */
export async function startGitHub(folder: string) {
  const token = "ghp_stand-in";
  const bare = join(tempFolder(), "shop.git");
  git(folder, "clone", "--bare", folder, bare);
  git(folder, "remote", "add", "origin", "git@github.com:team/shop.git");
  const pulls = [];
  /** `afterList` runs between a look at the list and its reply, where a rival could open a pull request. */
  const hooks = { afterList: () => {} };

  function open(fields) {
    const number = pulls.length + 1;
    const head = { ref: fields.head, repo: { full_name: "team/shop" } };
    pulls.push({
      ...fields,
      number,
      state: "open",
      head,
      html_url: `https://github.com/team/shop/pull/${number}`,
    });
    return pulls.at(-1);
  }

  async function rest(request, { pathname, searchParams }) {
    if (request.headers.authorization !== `Bearer ${token}`) return [401, { message: "Bad credentials" }];
    const openOn = (label) =>
      pulls.filter((pull) => pull.state === "open" && `team:${pull.head.ref}` === label);
    const route = `${request.method} ${pathname.replace("/repos/team/shop", "")}`;
    if (route === "GET ") return [200, { default_branch: "main" }];
    if (route === "GET /pulls") {
      const found = openOn(searchParams.get("head"));
      hooks.afterList();
      return [200, found];
    }
    const fields = await json(request);
    if (route === "POST /pulls") {
      if (openOn(`team:${fields.head}`).length === 0) return [201, open(fields)];
      return [422, { message: "Validation Failed", errors: [{ message: "A pull request already exists" }] }];
    }
    const pull = pulls.find(({ number }) => route === `PATCH /pulls/${number}`);
    return pull ? [200, Object.assign(pull, fields)] : [404, { message: "Not Found" }];
  }

  function serveGit(request, response, url) {
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${token}`)}`) {
      return response.writeHead(401).end();
    }
    const advertised = url.searchParams.get("service");
    const service = advertised ?? url.pathname.split("/").at(-1);
    response.setHeader("content-type", `application/x-${service}-${advertised ? "advertisement" : "result"}`);
    const greeting = `# service=${service}\n`;
    if (advertised) response.write(`${(greeting.length + 4).toString(16).padStart(4, "0")}${greeting}0000`);
    const child = spawn("git", [
      service.slice(4),
      "--stateless-rpc",
      ...(advertised ? ["--advertise-refs"] : []),
      bare,
    ]);
    request.pipe(child.stdin.on("error", () => {}));
    child.stdout.pipe(response);
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://127.0.0.1");
    if (url.pathname.startsWith("/team/shop.git/")) return serveGit(request, response, url);
    const [status, body] = await rest(request, url);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const api_url = `http://127.0.0.1:${server.address().port}`;
  return { forges: { "github.com": { kind: "github", token, api_url } }, token, bare, pulls, open, hooks };
}
