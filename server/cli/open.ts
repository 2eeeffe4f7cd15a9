import type { Command } from "commander";
import { execa } from "execa";
import { agentInTerminal, takeOver } from "../flow-runs/take-over.ts";
import { runInTerminal } from "../processes/run-in-terminal.ts";
import { workAlone } from "../runner/queue.ts";
import { FlowRunStore } from "../store/flow-run-store.ts";
import { dataOption, withStore } from "./data-option.ts";
import { idArgument } from "./options.ts";
import { note } from "./output.ts";

type Options = { data: string; shell?: true; agent?: true };

export function define(command: Command): void {
  command
    .addArgument(idArgument())
    .option("--shell", "start $SHELL there, even if $VISUAL or $EDITOR is set")
    .option("--agent", "continue the conversation in the agent's own terminal program, in the sandbox")
    .addOption(dataOption())
    .action(async (id: number, options: Options) => {
      const { cwd, agent } = await prepare(id, options);
      process.exitCode = agent
        ? await runInTerminal(agent.boundary, agent.command, cwd).finally(agent.release)
        : await openFolder(cwd, options);
    });
}

function prepare(id: number, { data, agent }: Options) {
  return withStore(data, async (store) => {
    const core = {
      ...store,
      flowRuns: new FlowRunStore(store.db),
      signals: workAlone().signals,
      defaultProjectId: undefined,
    };
    const head = await core.flowRuns.head(id);
    const visit = await takeOver(core, head);
    const cwd = visit.workspace.path;
    if (visit.removed.length > 0)
      note(`Removed git settings that are not the project's: ${visit.removed.join(", ")}`);
    note(`Opening ${cwd}`);
    if (head.state.wait?.cause === "paused") note(`When you are done: needs-you resume ${id}`);
    return { cwd, agent: agent && (await agentInTerminal(core, head, visit)) };
  });
}

async function openFolder(cwd: string, { shell }: Options): Promise<number> {
  const { VISUAL, EDITOR, SHELL } = process.env;
  const editor = shell ? undefined : VISUAL || EDITOR;
  // As git reads the variable: it may hold options, as in `code --wait`.
  const [program, args] = editor ? ["sh", ["-c", `${editor} "$1"`, "sh", cwd]] : [SHELL || "sh", []];
  return (await execa(program, args, { cwd, stdio: "inherit", reject: false })).exitCode ?? 1;
}
