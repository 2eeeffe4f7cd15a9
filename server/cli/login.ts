import type { Command } from "commander";
import { createLoginLink } from "../auth/links.ts";
import { dataOption, withStore } from "./data-option.ts";

export function define(command: Command): void {
  command.addOption(dataOption()).action(async ({ data }: { data: string }) => {
    console.log(await withStore(data, createLoginLink));
  });
}
