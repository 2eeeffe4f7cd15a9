import type { Command } from "commander";
import { idArgument } from "../options.ts";
import { note, print } from "../output.ts";
import { post } from "./api.ts";

export function define(command: Command): void {
  command
    .addArgument(idArgument())
    .option("--stop", "stop it")
    .action(async (id: number, { stop }: { stop?: true }) => {
      if (stop) return post(`/flow-runs/${id}/stop-preview`, {}).then(() => print("The preview is stopped."));
      print((await post<{ url: string }>(`/flow-runs/${id}/preview`, {})).url);
      note("This link works once, within five minutes.");
    });
}
