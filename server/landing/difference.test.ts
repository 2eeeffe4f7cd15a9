import { expect, test } from "vitest";
import { git, writeFiles } from "../../test/git.ts";
import { startServer } from "../../test/server.ts";

const write = (text) => ({ run: 'printf %s "$TEXT" > log', env: { TEXT: `{{ args.${text} }}` } });
const flows = {
  change: {
    args: { approved: {}, resolved: {} },
    steps: {
      write: write("approved"),
      work: { uses: "describe_work" },
      go: { ask: "Merge?" },
      merge: {
        uses: "merge",
        with: { approved: "{{ steps.work.result.version }}" },
        on_fail: "resolve",
        next: "end",
      },
      resolve: { ...write("resolved"), next: "merge" },
    },
  },
};

// Each letter is a line. The file starts as "ab".
const cases = [
  ["keeps both additions", "axb", "ayb", "axyb", "merged"],
  ["keeps them in the other order", "axb", "ayb", "ayxb", "merged"],
  ["keeps a heading that both added once", "hxab", "hyab", "hyxab", "merged"],
  ["keeps a closing line that both added twice", "axcb", "aycb", "axcycb", "merged"],
  ["drops the base's line", "axb", "ayb", "axb", "changed"],
  ["adds a line of its own", "axb", "ayb", "axyzb", "changed"],
  ["keeps two versions of a changed line", "ax", "ay", "axy", "changed"],
];

test("a resolved conflict needs a new approval, unless it only keeps what both sides added", async () => {
  const lines = (letters) => letters.replaceAll(/./g, "$&\n");
  const server = await startServer({ git: true, flows, files: { log: "" } });
  function commit(letters) {
    writeFiles(server.projectDir, { log: lines(letters) });
    git(server.projectDir, "commit", "--all", "--message", letters);
  }
  for (const [name, approved, base, resolved, status] of cases) {
    commit("ab");
    const id = await server.start("change", { approved: lines(approved), resolved: lines(resolved) });
    await server.waitAt(id);
    commit(base);
    await server.act(id, "answer", { answer: "yes" });
    const { steps, result } = await server.until(id, { status: "done" });
    expect([name, steps.resolve.runs, result.status]).toEqual([name, 1, status]);
  }
});

test("additions to a file marked merge=union need neither a resolution nor a new approval", async () => {
  const files = { log: "", ".gitattributes": "log merge=union\n" };
  const server = await startServer({ git: true, flows, files });
  const id = await server.start("change", { approved: "x\n", resolved: "" });
  await server.waitAt(id);
  writeFiles(server.projectDir, { log: "y\n" });
  git(server.projectDir, "commit", "--all", "--message", "Other");
  await server.act(id, "answer", { answer: "yes" });
  expect((await server.until(id, { status: "done" })).result.status).toBe("merged");
  expect(git(server.projectDir, "show", "main:log")).toBe("x\ny");
});
