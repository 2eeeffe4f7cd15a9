import type { Command } from "commander";
import type { FlowRunView } from "../../flow-runs/views.ts";
import { idArgument, jsonOption, parseWhole } from "../options.ts";
import { print, printJson } from "../output.ts";
import { post } from "./api.ts";
import { describeStatus } from "./describe.ts";

/** Defines `pause`, `try-now`, `withdraw`, `share` or `unshare`, which change a flow run without settling a wait. */
export function define(command: Command): void {
  const name = command.name();
  command.addArgument(idArgument());
  if (name === "withdraw") command.argument("<message-id>", "as `needs-you show` lists it", parseWhole);
  command.addOption(jsonOption()).action(async () => {
    const [id, message_id] = command.processedArgs;
    const flowRun = await post<FlowRunView>(`/flow-runs/${id}/${name}`, { message_id });
    if (command.opts().json) printJson(flowRun);
    else print(describeStatus(flowRun));
  });
}
