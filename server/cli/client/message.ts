import type { Command } from "commander";
import type { FlowRunView } from "../../flow-runs/views.ts";
import { idArgument, jsonOption } from "../options.ts";
import { print, printJson } from "../output.ts";
import { post } from "./api.ts";
import { attachOption, upload } from "./attach.ts";
import { describeStatus, nameOf } from "./describe.ts";

export function define(command: Command): void {
  command
    .addArgument(idArgument())
    .argument("<text...>", "what to tell the agent")
    .addOption(attachOption())
    .addOption(jsonOption())
    .action(async (id: number, words: string[], { json, attach }: { json?: true; attach?: string[] }) => {
      const to = await post<FlowRunView>(`/flow-runs/${id}/message`, {
        text: words.join(" "),
        attachments: await upload(attach),
      });
      if (json) return printJson(to);
      const kept = `It is kept for the next agent step. To take it back: needs-you withdraw ${to.id} ${to.messages.at(-1)?.message_id}`;
      print(`Sent to ${nameOf(to)}${to.id !== id && to.follows ? `, which follows up #${to.follows}` : ""}.`);
      print(to.message_effect === "pending" ? kept : describeStatus(to));
    });
}
