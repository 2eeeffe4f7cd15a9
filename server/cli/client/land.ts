import type { Command } from "commander";
import type { FlowRunView } from "../../flow-runs/views.ts";
import { idArgument, jsonOption } from "../options.ts";
import { print, printJson } from "../output.ts";
import { pageOf, post } from "./api.ts";
import { describeStatus } from "./describe.ts";

export function define(command: Command): void {
  command
    .addArgument(idArgument())
    .option("--no-merge", "open a pull request, and ask before merging it")
    .option("--check <command>", "the test command (default: found from the files)")
    .addOption(jsonOption())
    .action(async (id: number, { json, ...how }: { json?: true; merge: boolean; check?: string }) => {
      const flowRun = await post<FlowRunView>(`/flow-runs/${id}/land`, how);
      if (json) printJson(flowRun);
      else print(`${describeStatus(flowRun)}\n${pageOf(flowRun.id)}`);
    });
}
