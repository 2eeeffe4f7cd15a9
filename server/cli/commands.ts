import type { Command } from "commander";

type Entry = {
  summary: string;
  /** It only calls the API, so it runs on the system's Node, and must use nothing newer than Node 20. */
  client?: true;
  load(): Promise<{ define(command: Command): void }>;
};

/** Only the command that is asked for is loaded, which keeps each one's start short. */
export const commands: Record<string, Entry> = {
  serve: { summary: "serve the board and the API, and run flows", load: () => import("./serve.ts") },
  worker: { summary: "run flows without serving pages (PostgreSQL)", load: () => import("./worker.ts") },
  login: { summary: "print a one-time link that signs a browser in", load: () => import("./login.ts") },
  token: { summary: "make API tokens", load: () => import("./token.ts") },
  check: { summary: "validate flow files", load: () => import("./check.ts") },
};
