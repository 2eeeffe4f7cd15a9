import { type Command, Option } from "commander";
import { z } from "zod";
import { label } from "../api/fields.ts";
import { type TokenRole, tokenRoleSchema } from "../auth/roles.ts";
import { createOwnerToken } from "../auth/tokens.ts";
import { parseInput } from "../parse-input.ts";
import { dataOption, withStore } from "./data-option.ts";

export function define(command: Command): void {
  command
    .command("create")
    .description("create an API token for owner, and print it")
    .addOption(dataOption())
    .addOption(
      new Option("--role <role>", "what the token may do").choices(tokenRoleSchema.options).default("admin"),
    )
    .option("--name <name>", "what Settings and approval cards call it")
    .action(async ({ data, role, name }: { data: string; role: TokenRole; name?: string }) => {
      const named = parseInput(z.object({ name: label.optional() }), { name });
      console.log(await withStore(data, (store) => createOwnerToken(store, role, named.name)));
    });
}
