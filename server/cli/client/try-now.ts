import type { Command } from "commander";
import type { FlowRunView } from "../../flow-runs/views.ts";
import { print, printJson } from "../terminal.ts";
import { post } from "./api.ts";
import { describeStatus } from "./describe.ts";
import { idArgument, jsonOption } from "./options.ts";

export function define(command: Command): void {
  command
    .addArgument(idArgument())
    .addOption(jsonOption())
    .action(async (id: number, { json }: { json?: true }) => {
      const flowRun = await post<FlowRunView>(`/flow-runs/${id}/try-now`, {});
      if (json) printJson(flowRun);
      else print(describeStatus(flowRun));
    });
}
