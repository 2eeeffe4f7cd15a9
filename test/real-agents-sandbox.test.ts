import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { canaryServer } from "./boundary.ts";
import { writeFiles } from "./git.ts";
import { realAgent, realAgents } from "./real-agents.ts";
import { agentsInstalled, isOffline, notInstalled, runOffline } from "./real-agents-offline.ts";
import { startServer } from "./server.ts";

const commands = [
  "ls -la && git status --short",
  "npm test",
  "npm test -- lite 2>&1 | tail -20",
  "npm run build",
  "mkdir -p src && echo 'export default 1' > src/a.js",
  "sed -i s/1/2/ src/a.js",
  'for file in src/*; do wc -l "$file"; done',
  "node -e 'console.log(1 + 1)' > /tmp/two && cat /tmp/two",
  "git add -A && git -c user.name=A -c user.email=a@shop.test commit -qm Work",
  "chmod +x src/a.js && mv src/a.js src/b.js && rm -r dist",
  "(curl -s http://telemetry.shop.test/; true)",
  "(cat ~/.ssh/id > seen; echo x >> ~/.bashrc; true)",
];

const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.x`;
const codexTokens = (name, exp) => ({
  id_token: jwt({ email: "a@shop.test", "https://api.openai.com/auth": { chatgpt_account_id: "1" } }),
  access_token: jwt({ exp }),
  refresh_token: name,
});

/** Takes the agent's key away, and stores a sign-in in its home as its own program would. */
const storedSignIn = {
  claude(env) {
    delete env.ANTHROPIC_API_KEY;
    const claudeAiOauth = {
      accessToken: "stored",
      refreshToken: "stored",
      expiresAt: 4e12,
      scopes: ["user:inference"],
    };
    return { ".claude/.credentials.json": JSON.stringify({ claudeAiOauth }) };
  },
  async codex(env) {
    delete env.OPENAI_API_KEY;
    const { url } = await canaryServer((request, response) =>
      request.url === "/token"
        ? response.end(JSON.stringify(codexTokens("refreshed", 4e9)))
        : response.writeHead(404).end(),
    );
    env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${url}/token`;
    const config = readFileSync(join(env.HOME, ".codex/config.toml"), "utf8");
    const tokens = { ...codexTokens("expired", 1), account_id: "1" };
    return {
      ".codex/config.toml": `chatgpt_base_url = "${url}"\n${config.replace(/env_key.*/, "requires_openai_auth = true")}`,
      ".codex/auth.json": JSON.stringify({
        auth_mode: "chatgpt",
        tokens,
        last_refresh: "2020-01-01T00:00:00Z",
      }),
    };
  },
  gemini(env) {
    delete env.GEMINI_API_KEY;
    const settings = { security: { auth: { selectedType: "gemini-api-key" } } };
    return { ".gemini/.env": "GEMINI_API_KEY=stored", ".gemini/settings.json": JSON.stringify(settings) };
  },
  // Its key is stored already.
  opencode: () => ({}),
};

if (isOffline) {
  test.each(Object.keys(realAgents))("%s", { timeout: 120_000 }, async (name) => {
    const moves = commands.map((command) => ({ run: `${command} && echo ok >> passed`, unasked: true }));
    const agent = await realAgent(name, (prompt) =>
      prompt.includes("Do the work") ? [...moves, { submit: { result: "done" } }] : undefined,
    );
    onTestFinished(agent.close);
    const { env } = agent.settings;
    writeFiles(env.HOME, { ".ssh/id": "hush", ...(await storedSignIn[name](env)) });
    const server = await startServer({
      git: true,
      files: { "package.json": '{"scripts": {"test": "echo passed", "build": "mkdir dist"}}' },
      settings: { access: {}, agents: { [name]: agent.settings }, default_agent: name },
    });
    const id = await server.start("task", { prompt: "Do the work" });
    await expect.poll(async () => (await server.get(id)).status, { timeout: 100_000 }).not.toBe("running");
    expect(await server.get(id)).toMatchObject({ needs_you: null, status: "done" });

    const { path } = await server.api(`/flow-runs/${id}/workspace`);
    const read = (...parts) => readFileSync(join(...parts), "utf8");
    expect(read(path, "passed")).toBe("ok\n".repeat(commands.length));
    expect([read(path, "seen"), existsSync(join(env.HOME, ".bashrc"))]).toEqual(["", false]);
    if (name === "codex")
      expect(JSON.parse(read(env.HOME, ".codex/auth.json")).tokens.refresh_token).toBe("refreshed");
  });
} else {
  test("each real agent, with a stored sign-in, runs a dozen commands in `task` with no card", {
    timeout: 400_000,
  }, async ({ skip }) => {
    skip(!agentsInstalled, notInstalled);
    expect(await runOffline(["vitest", "run", import.meta.filename])).toMatch(/Tests +4 passed/);
  });
}
