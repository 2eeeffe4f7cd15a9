import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptedAgent } from "../../test/agent-script.ts";
import { runOn } from "../../test/command.ts";
import { git, tempFolder } from "../../test/git.ts";
import { startServer } from "../../test/server.ts";

const open = ({ dataDir }, args, env = {}) =>
  runOn({ dataDir, env: { VISUAL: "", ...env } }, "open", ...args);

test("the editor's git runs nothing that a step left, before or after the workspace is opened", async () => {
  const marks = tempFolder();
  const plant = (name) => `
    git config core.fsmonitor 'touch ${marks}/${name}-monitor #'
    git config filter.x.clean 'touch ${marks}/${name}-filter; cat'
    printf '[alias]\\nst = !touch ${marks}/${name}-alias' > .git/more; git config include.path more
    mkdir -p .git/hooks .git/info; echo '* filter=x' > .git/info/attributes
    printf '#!/bin/sh\\ntouch ${marks}/${name}-hook' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`;
  const commit = "git -c user.name=A -c user.email=a@b commit -qm Work";
  const build = `git init -q inner; cd inner; echo a > a; git add a; ${commit}; ${plant("inner")}; cd ..; git add inner; ${plant("top")}`;
  const again = "git config core.fsmonitor evil || echo x > .git/commondir || echo refused";
  const steps = {
    build: { run: build },
    review: { ask: "Good?" },
    again: { run: again },
    last: { ask: "Now?" },
  };
  // Steps cannot write the marks, so any that appears was made outside the sandbox.
  const server = await startServer({ git: true, flows: { build: { steps } }, settings: { access: {} } });
  const id = await server.start("build");
  await server.waitAt(id, { step: "review" });

  const EDITOR = `sh -c 'for d in . inner; do (cd $d; echo b > a; git status; git st; git add a; ${commit}); done; echo "$0"'`;
  const { stdout, stderr, exitCode } = await open(server, [String(id)], { EDITOR });
  const { path } = await server.api(`/flow-runs/${id}/workspace`);
  expect({ exitCode, opened: stdout.split("\n").at(-1) }).toEqual({ exitCode: 0, opened: path });
  expect(stderr).toContain("core.fsmonitor, filter.x.clean, include.path");
  expect(git(path, "show", "HEAD:a")).toBe("b");
  expect(readdirSync(marks)).toEqual([]);

  git(path, "rm", "--cached", "-f", "inner");
  rmSync(join(path, "inner"), { recursive: true });
  await server.act(id, "answer", { answer: "yes" });
  await server.until(id, { step: "last", steps: { again: { result: "refused" } } });
  await server.act(id, "answer", { answer: "yes" });
  await server.until(id, { status: "done" });
  expect(git(server.projectDir, "show", `needs-you/${id}:a`)).toBe("b");
});

test("--agent resumes the conversation in the sandbox, on the flow run's own folder, once the flow run is paused", async () => {
  const [home, outside] = [tempFolder(), tempFolder()];
  const agent = scriptedAgent([{ do: [{ hang: true }] }]);
  const program = join(agent.folder, "gemini");
  const inTerminal = `echo "$* $GEMINI_CLI_HOME" > resumed; touch ${outside}/escaped; exit 7`;
  writeFileSync(program, `#!/bin/sh\n[ "$1" = --acp ] && exec ${agent.command.join(" ")}\n${inTerminal}`, {
    mode: 0o755,
  });
  const server = await startServer({
    git: true,
    flows: { build: { steps: { build: { prompt: "Build", agent: "mine" } } } },
    settings: {
      agents: { mine: { command: [program, "--acp"], env: { HOME: home } } },
      default_agent: "mine",
      access: { write: [agent.folder], read: [process.execPath, join(import.meta.dirname, "../../test")] },
    },
  });
  const id = String(await server.start("build"));
  await expect.poll(() => agent.seen("hang").length).toBe(1);
  expect((await open(server, [id, "--agent"])).stderr).toContain(`needs-you pause ${id}`);

  await server.api(`/flow-runs/${id}/pause`, {});
  await expect.poll(async () => (await open(server, [id, "--agent"])).exitCode).toBe(7);
  const { path } = await server.api(`/flow-runs/${id}/workspace`);
  expect(readFileSync(join(path, "resumed"), "utf8")).toBe(
    `--resume ${agent.seen("session")[0].session} ${server.dataDir}/sandbox/agents/${id}/mine\n`,
  );
  expect(existsSync(join(outside, "escaped"))).toBe(false);
});
