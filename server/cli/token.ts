import { type Command, Option } from "commander";
import { type TokenRole, tokenRoleSchema } from "../auth/roles.ts";
import { createOwnerToken } from "../auth/tokens.ts";
import { dataOption, withStore } from "./data-option.ts";

export function define(command: Command): void {
  command
    .command("create")
    .description("print a new API token of owner's")
    .addOption(dataOption())
    .addOption(
      new Option("--role <role>", "what the token may do").choices(tokenRoleSchema.options).default("admin"),
    )
    .action(async ({ data, role }: { data: string; role: TokenRole }) => {
      console.log(await withStore(data, (store) => createOwnerToken(store, role)));
    });
}
