import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { onTestFinished } from "vitest";
import { connect } from "../server/forges/connect.ts";
import { findForge } from "../server/forges/find-forge.ts";
import { readOrigin } from "../server/forges/origin.ts";
import { git, tempFolder } from "./git.ts";

const NOT_FOUND = [404, { message: "Not Found" }];

/** Stands in for github.com/team/shop on loopback: git over HTTP, and the API for pull requests. */
export async function startGitHub(folder: string) {
  const token = "ghp_stand-in";
  const bare = join(tempFolder(), "shop.git");
  git(folder, "clone", "--bare", folder, bare);
  git(bare, "config", "uploadpack.allowFilter", "true");
  git(folder, "remote", "add", "origin", "git@github.com:team/shop.git");
  const repository = { full_name: "team/shop", default_branch: "main" };
  const pulls = [];
  /** Each request's route, such as `POST /pulls` or `git-receive-pack`, and its status once it is answered. */
  const requests = [];
  /** `before` sees each route first. It may take its time, or reply with `[status, body, headers]`. */
  const hooks = { before: (_route) => undefined };
  /** Further routes, each with its reply or a function from the request's fields to one. */
  const routes = {};

  function open({ head, ...fields }) {
    const number = pulls.length + 1;
    const html_url = `https://github.com/${repository.full_name}/pull/${number}`;
    pulls.push({
      base: "main",
      draft: false,
      ...fields,
      head: { ref: head },
      number,
      state: "open",
      html_url,
    });
    return pulls.at(-1);
  }

  function view(pull) {
    const tip = (branch) => git(bare, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
    const head = { repo: repository, sha: tip(pull.head.ref), ...pull.head };
    return { ...pull, node_id: `PR_${pull.number}`, base: { ref: pull.base, sha: tip(pull.base) }, head };
  }

  function rest(route, fields) {
    const owner = repository.full_name.split("/")[0];
    const openOn = (label) =>
      pulls.filter(({ state, head }) => state === "open" && `${owner}:${head.ref}` === label);
    if (route in routes) return typeof routes[route] === "function" ? routes[route](fields) : routes[route];
    if (route === "GET ") return [200, repository];
    if (route === "GET /pulls") return [200, openOn(fields.head).map(view)];
    if (route === "POST /pulls") {
      if (openOn(`${owner}:${fields.head}`).length === 0) return [201, view(open(fields))];
      return [422, { message: "Validation Failed", errors: [{ message: "A pull request already exists" }] }];
    }
    if (route === "POST /graphql") {
      const pull = pulls.find(({ number }) => fields.variables.id === `PR_${number}`);
      const [name] = fields.query.match(/convertPullRequestToDraft|markPullRequestReadyForReview/);
      pull.draft = name === "convertPullRequestToDraft";
      return [200, { data: { [name]: { clientMutationId: null } } }];
    }
    const pull = pulls.find(({ number }) => route.endsWith(` /pulls/${number}`));
    if (!pull) return NOT_FOUND;
    // `draft` is not a field that this route takes.
    const { draft, ...changes } = route.startsWith("PATCH") ? fields : {};
    return [200, view(Object.assign(pull, changes))];
  }

  async function serveApi(request, url, route) {
    if (request.headers.authorization !== `Bearer ${token}`) return [401, { message: "Bad credentials" }];
    const [, name, path = ""] = url.pathname.match(/^\/repos\/([^/]+\/[^/]+)(.*)/) ?? [];
    if (name && name.toLowerCase() !== repository.full_name) {
      if (name !== "team/shop") return NOT_FOUND;
      const location = `${api_url}/repositories/1${path}${url.search}`;
      return [request.method === "GET" ? 301 : 307, { message: "Moved Permanently" }, { location }];
    }
    const body = await text(request);
    return rest(route, body ? JSON.parse(body) : Object.fromEntries(url.searchParams));
  }

  function serveGit(request, response, url) {
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${token}`)}`) return [401, ""];
    if (!url.pathname.startsWith(`/${repository.full_name}.git/`))
      return [301, "", { location: url.href.replace("team/shop", repository.full_name) }];
    const advertised = url.searchParams.get("service");
    const service = advertised ?? url.pathname.split("/").at(-1);
    const GIT_PROTOCOL = request.headers["git-protocol"] ?? "";
    response.setHeader("content-type", `application/x-${service}-${advertised ? "advertisement" : "result"}`);
    const greeting = `# service=${service}\n`;
    if (advertised) response.write(`${(greeting.length + 4).toString(16).padStart(4, "0")}${greeting}0000`);
    const args = [service.slice(4), "--stateless-rpc", ...(advertised ? ["--advertise-refs"] : []), bare];
    const child = spawn("git", args, { env: { ...process.env, GIT_PROTOCOL } });
    const input = request.headers["content-encoding"] === "gzip" ? request.pipe(createGunzip()) : request;
    input.pipe(child.stdin.on("error", () => {}));
    child.stdout.pipe(response);
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, api_url);
    const isGit = url.pathname.includes(".git/");
    const path = url.pathname.replace(/^\/(repos\/[^/]+\/[^/]+|repositories\/1)/, "");
    const route = isGit ? url.pathname.split("/").at(-1) : `${request.method} ${path}`;
    const seen = { route };
    requests.push(seen);
    response.on("close", () => Object.assign(seen, { closed: true }));
    const reply =
      (await hooks.before(route)) ??
      (isGit ? serveGit(request, response, url) : await serveApi(request, url, route));
    if (!reply) return;
    const [status, body, headers] = reply;
    const isText = typeof body === "string";
    const sent = isText ? body : JSON.stringify(body);
    const etag = `W/"${hash("sha1", sent)}"`;
    seen.status = status === 200 && request.headers["if-none-match"] === etag ? 304 : status;
    response.writeHead(seen.status, {
      "content-type": isText ? "text/plain" : "application/json",
      etag,
      ...headers,
    });
    response.end(seen.status === 304 ? undefined : sent);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const api_url = `http://127.0.0.1:${server.address().port}`;
  const forges = { "github.com": { kind: "github", token, api_url } };
  return { forges, token, bare, repository, pulls, open, hooks, routes, requests };
}

/** Connects to the stand-in as an operation does. */
export async function connectTo({ forges }) {
  const forge = findForge(await readOrigin("https://github.com/team/shop"), forges);
  return connect(forge, new AbortController().signal);
}
