import { Command } from "commander";

await new Command("needs-you").parseAsync();
