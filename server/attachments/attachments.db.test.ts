import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { git, tempFolder } from "../../test/git.ts";
import { png } from "../../test/image.ts";
import { program } from "../../test/serve.ts";
import { startServer } from "../../test/server.ts";
import { DAY_MS } from "../flows/duration.ts";
import { limits } from "../limits.ts";
import { expireAttachments } from "../upkeep/expire-attachments.ts";

const done = { report: { result: "done" } };
const call = ({ url, token }, path, init = {}) =>
  fetch(`${url}/api/attachments${path}`, { headers: { authorization: `Bearer ${token}` }, ...init });
const upload = (server, name, body) =>
  call(server, `?${new URLSearchParams({ name })}`, { method: "POST", body, duplex: "half" });
const attach = async (server, name, body) => (await (await upload(server, name, body)).json()).id;

test("files on a start, a message and an answer reach the agent, are never committed, and expire", async () => {
  const server = await startServer({
    git: true,
    flows: {
      build: { steps: { build: { prompt: "Build" }, review: { ask: "Good?" }, fix: { prompt: "Fix" } } },
    },
  });
  const read = { run: `cat ${server.dataDir}/sandbox/attachments/*/given/*/*.txt | tee seen` };
  server.agent.rewrite({
    steers: true,
    rules: [{ when: "later.txt", do: [read, done] }, { when: "Fix", do: [done] }, { do: [{ hang: true }] }],
  });
  const [image, first, later, unsent] = await Promise.all([
    attach(server, "shot.dat", png),
    attach(server, "../../first.txt", "one "),
    attach(server, "later.txt", "two "),
    attach(server, "unsent.txt", ""),
  ]);
  const { id } = await server.api("/flow-runs", { flow: "build", attachments: [image, first] });
  await expect.poll(() => server.agent.seen("hang").length).toBe(1);
  await server.api(`/flow-runs/${id}/message`, { text: "See these", attachments: [later, image] });
  await server.waitAt(id);
  const file = join(tempFolder(), "remark.png");
  writeFileSync(file, png);
  const env = { NEEDS_YOU_URL: server.url, NEEDS_YOU_TOKEN: server.token };
  await execa(process.execPath, [program, "answer", String(id), "no", "--attach", file], { env });
  await server.until(id, { status: "done" });

  const asImage = [{ type: "image", mimeType: "image/png", data: png.toString("base64") }];
  expect(server.agent.seen("prompt", "steer")).toMatchObject([
    { text: expect.stringContaining(`/${first}/first.txt`), images: asImage },
    { type: "steer", images: asImage },
    { text: expect.stringContaining("remark.png"), images: asImage },
  ]);
  expect(git(server.projectDir, "diff", "--name-only", "main", `needs-you/${id}`)).toBe("seen");
  expect(git(server.projectDir, "show", `needs-you/${id}:seen`).split(" ").sort()).toEqual(["one", "two"]);

  expect(await expireAttachments(server.app, Date.now() + DAY_MS)).toBe(0);
  expect(await expireAttachments(server.app, Date.now() + 8 * DAY_MS)).toBe(1);
  expect((await call(server, `/${unsent}`)).status).toBe(404);
  expect(await expireAttachments(server.app, Date.now() + 91 * DAY_MS)).toBe(4);
  const refused = await server.send("/flow-runs", { flow: "build", attachments: [image] });
  expect(refused).toMatchObject({ status: 400, body: { message: expect.stringContaining("expired") } });
});

test("an upload is refused past 20 MB or without a name, and is only ever a download", async () => {
  const server = await startServer();
  const most = Buffer.alloc(limits.attachment, 7);
  const reply = await call(server, `/${await attach(server, "most.bin", most)}`);
  expect(Buffer.from(await reply.arrayBuffer()).equals(most)).toBe(true);
  const over = await upload(server, "over.bin", new Blob([most, "!"]).stream());
  expect(await over.json()).toMatchObject({
    error: "too_large",
    message: "An attachment can be at most 20 MB.",
  });
  for (const name of ["", "..", "a\nb", "x".repeat(256)])
    expect((await upload(server, name, "x")).status).toBe(400);

  for (const name of ["page.html", "drawing.svg", "ünï'code\".png"]) {
    const id = await attach(server, name, "<svg onload='alert(1)'/>");
    expect(Object.fromEntries((await call(server, `/${id}`)).headers)).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": expect.stringMatching(/^attachment; filename\*=UTF-8''[\w%.]+$/),
      "content-security-policy": "sandbox; default-src 'none'",
      "x-content-type-options": "nosniff",
    });
    expect((await call(server, `/${id}`, { headers: {} })).status).toBe(401);
  }
});

test("an agent attaches screenshots to its result, but only images that its sandbox can read", async () => {
  const server = await startServer({
    git: true,
    flows: { build: { steps: { build: { prompt: "Build" }, review: { ask: "Good?" } } } },
  });
  const hidden = join(server.dataDir, "hidden.png");
  writeFileSync(hidden, png);
  const shot = join(server.dataDir, "sandbox/attachments/1/screenshots/home.png");
  const showing = (path) => ({ report: { result: "done", screenshots: [path] } });
  server.agent.rewrite([
    { when: "no such file", do: [showing("README.md")] },
    {
      when: "not a PNG",
      do: [{ run: `echo ${png.toString("base64")} | base64 -d > ${shot}` }, showing(shot)],
    },
    { do: [{ run: `ln -s ${hidden} link.png` }, showing("link.png")] },
  ]);
  const { screenshots } = await server.until(await server.start("build"), { status: "waiting" });
  expect(screenshots).toMatchObject([{ name: "home.png", image: "image/png", step: "build" }]);
  expect(Buffer.from(await (await call(server, `/${screenshots[0].id}`)).arrayBuffer())).toEqual(
    readFileSync(hidden),
  );
});
