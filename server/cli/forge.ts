import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { commandLine } from "../auth/audit.ts";
import { forgeInput, forgeKindNames, forgeKinds, likelyKind, usualApiUrl } from "../forges/kinds.ts";
import { parseInput } from "../parse-input.ts";
import { listForges, removeForge, setForge } from "../projects/forges.ts";
import { dataOption, withStore } from "./data-option.ts";
import { note, print, printJson, table } from "./output.ts";

type Options = { data: string; json?: boolean; kind?: string; apiUrl?: string };

export function define(command: Command): void {
  const subcommand = (name: string, description: string) =>
    command.command(name).description(description).addOption(dataOption());

  subcommand("set", "add a forge or replace its token, which is read from standard input")
    .argument("<host>", "its host name, such as github.com")
    .addOption(new Option("--kind <kind>", "default: guessed from the host").choices(forgeKindNames))
    .option("--api-url <url>", "where its API is, if not at the usual address")
    .addHelpText(
      "after",
      `\nThe token:\n${table(forgeKindNames.map((name) => [`  ${name}`, forgeKinds[name].tokenHint]))}`,
    )
    .action(async (name: string, { data, kind = likelyKind(name.toLowerCase()), apiUrl }: Options) => {
      if (process.stdin.isTTY) note("Paste the token, then press Enter and Ctrl-D.");
      const token = await text(process.stdin);
      const { host, ...entry } = parseInput(forgeInput, {
        host: name,
        kind,
        token,
        ...(apiUrl && { api_url: apiUrl }),
      });
      await withStore(data, (store) => setForge(store, commandLine, host, entry));
      print(`Saved ${host} (${forgeKinds[entry.kind].label})`);
    });

  subcommand("list", "list the forges")
    .option("--json", "print JSON")
    .action(async ({ data, json }: Options) => {
      const items = await withStore(data, async (store) => listForges(store));
      if (json) return printJson({ items });
      if (items.length === 0) return note('There are no forges yet. "needs-you forge set HOST" adds one.');
      print(
        table(
          items.map(({ host, kind, api_url }) => [
            host,
            forgeKinds[kind].label,
            api_url ?? usualApiUrl(kind, host),
          ]),
        ),
      );
    });

  subcommand("remove", "remove a forge and its token")
    .argument("<host>", "its host name")
    .action(async (host: string, { data }: Options) => {
      await withStore(data, (store) => removeForge(store, commandLine, host));
      print(`Removed ${host}`);
    });
}
