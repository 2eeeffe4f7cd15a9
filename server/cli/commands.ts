import type { Command } from "commander";
import { type ActionName, actionNames, actions } from "../engine/actions.ts";

type Entry = {
  summary: string;
  /** It only calls the API, so it runs on the system's Node, and must use nothing newer than Node 20. */
  client?: true;
  aliases?: string[];
  load(): Promise<{ define(command: Command): void }>;
};

const client = (summary: string, load: Entry["load"], ...aliases: string[]): Entry => ({
  summary,
  load,
  aliases,
  client: true,
});
const action = (summary: string, ...aliases: string[]) =>
  client(summary, () => import("./client/act.ts"), ...aliases);

function commandOf(name: ActionName): [string, Entry] {
  const { summary, aliases = [] } = actions[name];
  const typed = name.replaceAll("_", "-");
  const [sentence = ""] = summary.split(/\.(?: |$)/);
  return [
    typed,
    action(
      sentence.replace(/^./, (first) => first.toLowerCase()).replaceAll("`", ""),
      ...aliases,
      ...(typed === name ? [] : [name]),
    ),
  ];
}

/** Only the command that is asked for is loaded, which keeps each one's start short. */
export const commands: Record<string, Entry> = {
  serve: { summary: "serve the board and the API, and run flows", load: () => import("./serve.ts") },
  worker: { summary: "run flows without serving pages (PostgreSQL)", load: () => import("./worker.ts") },
  login: { summary: "print a one-time link that signs a browser in", load: () => import("./login.ts") },
  token: { summary: "create API tokens", load: () => import("./token.ts") },
  check: { summary: "validate flow files", load: () => import("./check.ts") },
  doctor: {
    summary: "see which agents are ready, and what else is missing",
    load: () => import("./doctor.ts"),
  },
  agent: { summary: "install, add and remove agents, and sign in to them", load: () => import("./agent.ts") },
  project: { summary: "add, list, change and remove projects", load: () => import("./project.ts") },
  forge: { summary: "add, list and remove forges, for pull requests", load: () => import("./forge.ts") },
  secret: { summary: "set, list and remove a project's secrets", load: () => import("./secret.ts") },
  rule: {
    summary: 'add, list and remove a project\'s "Allow always" rules',
    load: () => import("./rule.ts"),
  },
  clean: { summary: "remove finished worktrees and unused caches", load: () => import("./clean.ts") },
  backup: {
    summary: "back up all data to one file, even while the server runs",
    load: () => import("./backup.ts"),
  },
  restore: { summary: "restore a backup, on SQLite or PostgreSQL", load: () => import("./restore.ts") },
  flows: client("list the flows that can be run", () => import("./client/flows.ts")),
  branches: client("list the branches that a flow run can start from", () => import("./client/branches.ts")),
  run: client("start a flow", () => import("./client/run.ts"), "start"),
  backlog: client("fill, order, edit and start the backlog", () => import("./client/backlog.ts")),
  list: client("list flow runs, the newest first", () => import("./client/list.ts"), "ls"),
  away: client("say what happened since you last looked", () => import("./client/away.ts")),
  show: client("show a flow run, and what it needs", () => import("./client/show.ts")),
  logs: client("print a flow run's output and transcripts", () => import("./client/logs.ts"), "log"),
  ask: client("put a question on the board, and print its answer", () => import("./client/ask.ts")),
  connect: client("bring an agent in your own terminal to the board", () => import("./client/connect.ts")),
  disconnect: client("undo connect, and revoke its token", () => import("./client/connect.ts")),
  replay: client(
    "replay recorded flow runs against a version of their flow",
    () => import("./client/replay.ts"),
  ),
  insights: client(
    "show what a flow asks of people, and where to gain",
    () => import("./client/insights.ts"),
  ),
  usage: client("print what was spent, as CSV", () => import("./client/usage.ts")),
  "try-now": client(
    "stop waiting for a rate limit, the forge or a merge, and try again now",
    () => import("./client/control.ts"),
  ),
  message: client(
    "send the agent a message, or follow up on an ended flow run",
    () => import("./client/message.ts"),
  ),
  withdraw: client("withdraw a message that has not been delivered", () => import("./client/control.ts")),
  pause: client("pause the agent, and keep its files and conversation", () => import("./client/control.ts")),
  share: client("let the team see and answer your terminal session", () => import("./client/control.ts")),
  unshare: client("make your terminal session private again", () => import("./client/control.ts")),
  land: client("merge the work of a flow run that has ended", () => import("./client/land.ts")),
  preview: client("start a flow run's preview, and print a link to it", () => import("./client/preview.ts")),
  open: {
    summary: "open a flow run's workspace in your editor or shell, or its agent in the terminal",
    load: () => import("./open.ts"),
  },
  take: action("apply the current proposal"),
  ...Object.fromEntries(actionNames.map(commandOf)),
};
