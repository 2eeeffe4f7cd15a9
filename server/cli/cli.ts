import { Refusal } from "../errors.ts";
import { commands } from "./commands.ts";
import { plain } from "./output.ts";
import { dieWithLauncher, nodeIsTooOld, relaunch } from "./relaunch.ts";

const [first, second] = process.argv.slice(2);
const typed = (first === "help" ? second : first) ?? "";
const asked = Object.entries(commands).find(
  ([name, { aliases }]) => name === typed || aliases?.includes(typed),
)?.[1];

// A reader that leaves early, as `head` does, is no reason to crash.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  if (asked && !asked.client && nodeIsTooOld) relaunch();
  else await run();
} catch (error) {
  console.error(error instanceof Refusal ? `needs-you: ${plain(error.message)}` : error);
  process.exit(1);
}

async function run(): Promise<void> {
  dieWithLauncher();
  const { Command } = await import("commander");
  const { default: manifest } = await import("../../package.json", { with: { type: "json" } });
  const program = new Command("needs-you").description(manifest.description).version(manifest.version);
  for (const [name, entry] of Object.entries(commands)) {
    const command = program
      .command(name)
      .description(entry.summary)
      .aliases(entry.aliases ?? []);
    if (entry === asked) (await entry.load()).define(command);
  }
  await program.parseAsync();
}
