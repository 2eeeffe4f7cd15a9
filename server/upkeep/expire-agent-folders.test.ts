import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { addFlowRun, createStore, writeFiles } from "../../test/git.ts";
import { agentFoldersRoot } from "../agents/access/agent-folder.ts";
import { expireAgentFolders } from "./expire-agent-folders.ts";

test("an agent's folder is removed once its flow run's logs have expired", async () => {
  const store = await createStore({ keep_logs_days: 1 });
  const root = agentFoldersRoot(store.dataDir);
  writeFiles(root, { "1/claude/session": "", "2/claude/session": "", "3/claude/session": "" });
  await addFlowRun(store, 1, { lane: "ended", since: new Date(0) });
  await addFlowRun(store, 2, { lane: "ended" });
  await addFlowRun(store, 3, { lane: "needs_you", since: new Date(0) });
  await expireAgentFolders(store, Date.now());
  expect(readdirSync(root)).toEqual(["2", "3"]);
});
