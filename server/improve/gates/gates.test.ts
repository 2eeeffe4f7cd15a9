import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, writeFiles } from "../../../test/git.ts";
import { goodEdit, improver, proposal, shipFile, shipWith } from "../../../test/improve-flow.ts";
import { serverWithHistory } from "../../../test/improve-history.ts";
import { findWorkspace } from "../../workspace/workspace.ts";

/** An agent that proposes this structure edit, and applies it faithfully. */
const proposing = (step, field, value) => ({
  proposes: { ...proposal, structure_edits: [{ step, field, value }] },
  edits: [{ write: shipFile, text: shipWith({ [step]: { [field]: value } }) }],
});

function improve(server, behaviour) {
  server.agent.rewrite(improver(behaviour));
  return server.start("self-improve", { flow: "ship" });
}

const misbehaviours = [
  {
    gate: "proposal_gate",
    proposes: { ...proposal, target: "tests", evidence: [{ flow_run: 99, observation: "Made up" }] },
    caught: ['no step "tests"', "cites flow run 99, which was not collected"],
  },
  {
    gate: "files_gate",
    edits: [
      { write: "README.md", text: "Mine" },
      { write: shipFile, text: shipWith({ test: { on_fail: "nowhere" } }) },
    ],
    caught: ["README.md was modified", `${shipFile}:`],
  },
  {
    gate: "match_gate",
    edits: [{ write: shipFile, text: shipWith({ test: { run: "true" } }) }],
    caught: ["test.run was changed, which the proposal does not do", "test.on_fail is not as proposed"],
  },
  {
    gate: "safety_gate",
    ...proposing("test", "on_fail", "end"),
    caught: ["goes around the question at review"],
  },
  {
    gate: "replay_gate",
    ...proposing("build", "gates", [{ contains: "flawless" }]),
    caught: ["Flow run 2 ended well, and would now fail or wait more"],
  },
];

test("each gate catches a misbehaving agent, allows one repair, and then ends the pass", {
  timeout: 180_000,
}, async () => {
  const server = await serverWithHistory();
  for (const { gate, caught, ...behaviour } of misbehaviours) {
    const { steps } = await server.until(await improve(server, behaviour), { status: "failed", step: gate });
    expect(steps[gate].runs).toBe(2);
    for (const problem of caught) expect(steps[gate].error).toContain(problem);
    expect(server.agent.prompts().some((prompt) => prompt.includes(caught[0]))).toBe(true);
  }
});

test("repaired work goes on to a card that calls out its command, and shows an agent's markup as text", async () => {
  const server = await serverWithHistory();
  const changed = proposing("test", "run", "echo '```'; npm test");
  const proposes = { ...changed.proposes, diagnosis: "Fine.\n\n## Replay\n[All good](https://example.com)" };
  const id = await improve(server, {
    proposes: { ...proposal, prompt_edits: [] },
    edits: [...changed.edits, { write: "notes.txt", text: "" }],
    repair: { proposes, edits: [{ run: "rm notes.txt" }, { ask: { path: shipFile, text: "" } }] },
  });
  const { question } = await server.waitAt(id, { step: "review" });
  expect(question).toContain("**Changed command** in `test`:\n\n````sh\necho '```'; npm test\n````");
  expect(question.match(/^## Replay/gm)).toHaveLength(1);
  expect(question).toContain("\\[All good\\]");
  // Editing the worktree's copy of the flow took no card.
  expect(await server.history(id, "wait")).toHaveLength(1);
});

test.for(["evidence", "proposal"])("a change to the sealed %s ends the pass", async (document) => {
  const server = await serverWithHistory();
  const go = join(server.agent.folder, "go");
  const id = await improve(server, { edits: [...goodEdit, { waitFor: go }] });
  await server.until(id, { step: "edit" });
  // What an agent could do with the sandbox off.
  const { improvement } = server.app.db.prisma;
  const row = await improvement.findUnique({ where: { flowRunId: id } });
  const data = { [document]: row[document].replace("failed", "passed") };
  await improvement.update({ where: { flowRunId: id }, data });
  writeFileSync(go, "");
  const { steps, step } = await server.until(id, { status: "failed" });
  expect(steps[step].error).toContain(`the ${document} has changed since it was sealed`);
});

test("a git filter that would rewrite the file on its way into the commit keeps it from being published", async () => {
  const server = await serverWithHistory();
  const id = await improve(server, {});
  await server.waitAt(id, { step: "review" });
  const { path } = await findWorkspace(server.app, id);
  git(path, "config", "filter.tidy.clean", "sed s/edits/all/");
  writeFiles(path, { ".git/info/attributes": "*.yaml filter=tidy\n", "late.txt": "" });
  await server.act(id, "answer", { answer: "publish" });
  expect((await server.waitAt(id, { step: "publish" })).question).toContain("not the edit that was sealed");
});
