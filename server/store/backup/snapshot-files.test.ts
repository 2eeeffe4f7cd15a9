import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { tempFolder } from "../../../test/git.ts";
import { startServer } from "../../../test/server.ts";
import { unpackSnapshots } from "./snapshot-files.ts";
import { writeBackup } from "./write-backup.ts";

test("a backup holds the work of a follow-up, which is in the snapshots of the flow run before it", async () => {
  const server = await startServer({
    git: true,
    flows: { work: { steps: { write: { prompt: "Write" }, gate: { ask: "Go?" } } } },
    script: [{ do: [{ run: "echo more >> notes" }, { report: { result: "ok" } }] }],
  });
  const first = await server.start("work");
  await server.act(first, "answer", { answer: "Go" });
  await server.until(first, { status: "done" });
  const { id } = await server.api(`/flow-runs/${first}/message`, { text: "Finish it" });
  await server.waitAt(id, { step: "gate" });

  const [backup, restored] = [join(tempFolder(), "backup.db"), tempFolder()];
  await writeBackup(server, backup);
  const copy = new Sqlite(backup);
  unpackSnapshots(copy, restored);
  copy.close();
  const { work } = await server.app.db.prisma.workspace.findUnique({ where: { flowRunId: id } });
  expect(existsSync(join(restored, `snapshots/${first}/refs/snapshots/${work}`))).toBe(true);
});
