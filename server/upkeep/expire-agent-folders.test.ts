import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { addFlowRun, createStore, writeFiles } from "../../test/git.ts";
import { agentFoldersRoot } from "../agents/access/agent-folder.ts";
import { expireAgentFolders } from "./expire-agent-folders.ts";

test.for([
  { days: 1, left: ["2", "3"] },
  { days: 0, left: ["3"] },
])("an agent's folder is removed with its flow run's logs, after $days days", async ({ days, left }) => {
  const store = await createStore({ keep_logs_days: days });
  const root = agentFoldersRoot(store.dataDir);
  writeFiles(root, { "1/claude/session": "", "2/claude/session": "", "3/claude/session": "" });
  await addFlowRun(store, 1, { lane: "ended", since: new Date(0) });
  await addFlowRun(store, 2, { lane: "ended", since: new Date(Date.now() - 3600_000) });
  await addFlowRun(store, 3, { lane: "needs_you", since: new Date(0) });
  await expireAgentFolders(store, Date.now());
  expect(readdirSync(root)).toEqual(left);
});
