import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { png } from "../test/image.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

test.use(phone);

async function look(page, name) {
  await expectAccessible(page);
  await screenshot(page, name);
  await page.setViewportSize(desktop.viewport);
  await screenshot(page, name);
  await page.setViewportSize(phone.viewport);
}

const handFile = (field, type, name) =>
  field.evaluate(
    (element, { type, name }) => {
      const data = new DataTransfer();
      data.items.add(new File(["Some notes"], name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    { type, name },
  );

test("files are picked, pasted and dropped, an agent's question has its options, and its screenshot shows", async ({
  page,
  serve,
}) => {
  const colour = {
    type: "string",
    oneOf: [
      { const: "Teal", title: "Teal", description: "Calm" },
      { const: "Red", title: "Red", description: "Loud" },
    ],
  };
  const form = { message: "Which colour?", requestedSchema: { type: "object", properties: { colour } } };
  const server = await serve({
    git: true,
    flows: {
      build: { steps: { build: { prompt: "Build" }, review: { ask: "Good?" }, fix: { prompt: "Fix" } } },
    },
    script: [
      { when: "Fix", do: [{ report: { result: "Fixed" } }] },
      {
        do: [
          { form },
          { run: `echo ${png.toString("base64")} | base64 -d > home.png` },
          { report: { result: "It is teal now.", screenshots: ["home.png"] } },
        ],
      },
    ],
  });
  await page.getByRole("button", { name: "Start a flow" }).click();
  const dialog = page.getByRole("dialog");
  const picker = dialog.locator("[type=file]");
  await picker.setInputFiles({
    name: "huge.bin",
    mimeType: "text/plain",
    buffer: Buffer.alloc(20 * 2 ** 20 + 1),
  });
  await expect(dialog).toContainText("huge.bin was not attached. An attachment can be at most 20 MB.");
  await picker.setInputFiles({ name: "photo.png", mimeType: "image/png", buffer: png });
  await expect(dialog.getByAltText("photo.png")).toHaveJSProperty("naturalWidth", 16);
  await look(page, "attach-launcher");
  await dialog.getByRole("button", { name: "Start", exact: true }).click();

  const card = page.getByRole("article");
  await expect(card).toContainText("Teal: Calm");
  await screenshot(page, "form-card");
  await card.getByRole("button", { name: /Teal/ }).click();
  await expect(card.getByAltText("home.png")).toHaveJSProperty("naturalWidth", 16);
  await card.getByRole("button", { name: /^Answer/ }).click();
  await card.getByLabel("Your answer").fill("See the notes");
  await handFile(card.getByLabel("Your answer"), "paste", "pasted.txt");
  await expect(card.getByRole("link", { name: "pasted.txt" })).toBeVisible();
  await look(page, "attach-answer");
  await card.getByRole("button", { name: "Send answer" }).click();
  await server.until(1, { status: "done" });

  await page.goto(`${server.url}/flow-runs/1`);
  const box = page.getByRole("form", { name: "Write to the agent" });
  await handFile(box, "drop", "dropped.txt");
  await expect(box.getByRole("link", { name: "dropped.txt" })).toBeVisible();
  await look(page, "attach-message");
  await box.locator("[type=submit]").click();
  await expect
    .poll(() => server.agent.prompts())
    .toEqual(["photo.png", "pasted.txt", "dropped.txt"].map((name) => expect.stringContaining(name)));
  expect(server.agent.seen("form")).toMatchObject([{ reply: { content: { colour: "Teal" } } }]);
});

test("Preview opens a Vite app with hot reload, which can neither read the board's cookie nor call its API", async ({
  page,
  context,
  serve,
}) => {
  const modules = resolve("node_modules");
  const main = (words) => `document.querySelector("h1").textContent = "${words}"; import.meta.hot.accept();`;
  const server = await serve({
    git: true,
    files: {
      "index.html": '<!doctype html><h1></h1><script type="module" src="/main.js"></script>',
      "vite.config.mjs": `export default { plugins: [{ name: "echo", configureServer({ middlewares }) {
        middlewares.use("/echo", (request, reply) => reply.end(JSON.stringify(request.headers))); } }] };`,
      ".gitignore": "node_modules\n.vite\n",
    },
    flows: {
      build: { steps: { build: { run: `echo '${main("First")}' > main.js` }, review: { ask: "Good?" } } },
    },
    settings: { access: { read: [modules] } },
  });
  server.cli("project", "set", "shop", "--preview", `node ${modules}/vite/bin/vite.js`);
  const id = await server.start("build");
  await page.reload();
  const button = page.getByRole("article").getByRole("button", { name: "Preview" });
  await expect(button).toBeVisible();
  await look(page, "preview-card");
  const [preview] = await Promise.all([context.waitForEvent("page"), button.click()]);
  const connected = preview.waitForEvent("console", (message) => message.text().includes("connected."));
  await expect(preview.getByRole("heading", { name: "First" })).toBeVisible({ timeout: 30_000 });
  await connected;

  await preview.evaluate(() => Object.assign(window, { notReloaded: true }));
  writeFileSync(join((await server.api(`/flow-runs/${id}/workspace`)).path, "main.js"), main("Second"));
  await expect(preview.getByRole("heading")).toHaveText("Second");
  const seen = await preview.evaluate(async (board) => {
    const init = { method: "POST", credentials: "include", body: "{}" } as const;
    await fetch(`${board}/api/flow-runs/1/stop`, { ...init, mode: "no-cors" }).catch(() => {});
    return {
      notReloaded: "notReloaded" in window,
      opener: window.opener,
      cookies: [document.cookie, (await (await fetch("/echo")).json()).cookie],
      read: await fetch(`${board}/api/flow-runs`, { credentials: "include" }).then(
        () => true,
        () => false,
      ),
    };
  }, server.url);
  expect(seen).toEqual({ notReloaded: true, opener: null, cookies: ["", undefined], read: false });
  await server.until(id, { status: "waiting" });

  await page.request.post(`${server.url}/api/auth/sign-out`, { data: {} });
  await expect.poll(async () => (await page.request.get(preview.url())).status()).toBe(401);
});
