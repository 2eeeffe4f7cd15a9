import type { LogEntry } from "../store/run-log/log-entry.ts";
import type { AgentTask } from "./agent-task.ts";

/** The same task, with its mask on the log, warnings and cards. `flush` logs what is still held back. */
export function maskedTask<Report>(task: AgentTask<Report>): AgentTask<Report> & { flush(): void } {
  const { mask, askQuestion } = task;
  // An agent's words come in pieces, with pieces of its thoughts in between.
  const streams = { message: mask.stream(), thought: mask.stream() };
  const write = (type: keyof typeof streams, text: string) => text && task.log({ type, text });

  function flush(): void {
    for (const type of ["thought", "message"] as const) write(type, streams[type].end());
  }

  function log(entry: LogEntry): void {
    if (entry.type === "message" || entry.type === "thought") {
      write(entry.type, streams[entry.type].write(entry.text));
      return;
    }
    // A new prompt or tool call ends a message. Any other entry can arrive in the middle of one.
    if (entry.type === "prompt" || (entry.type === "tool" && entry.title)) flush();
    task.log({ ...mask.data(entry), type: entry.type } as LogEntry);
  }

  return {
    ...task,
    log,
    flush,
    warn: (message) => task.warn(mask.text(message)),
    askPermission: (request) => task.askPermission(mask.data(request)),
    askQuestion: askQuestion && ((question) => askQuestion(mask.data(question))),
    onAllowed: async (request, permissions) => task.onAllowed?.(mask.data(request), permissions),
  };
}
