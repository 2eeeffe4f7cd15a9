import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { HistoryEvent } from "../../server/engine/events.ts";
import { undelivered } from "../../server/engine/messages.ts";
import type { FlowRunHead } from "../../server/store/flow-run.ts";
import type { People } from "./people.ts";

type Prompt = { type: string; text: string; session: string };

/** All that the scripted agents have been told. A full disk can leave a line of their record cut short. */
function promptsIn(folders: string[]): Prompt[] {
  const files = folders.map((folder) => join(folder, "seen.jsonl")).filter((file) => existsSync(file));
  const lines = files.flatMap((file) => readFileSync(file, "utf8").split("\n"));
  return lines.flatMap((line) => {
    try {
      const seen: Prompt = JSON.parse(line);
      return seen.type === "prompt" || seen.type === "steer" ? seen : [];
    } catch {
      return [];
    }
  });
}

/** Each acknowledged message is stored once, and has reached one conversation once or is still on offer. */
export function checkMessages(
  people: People,
  heads: FlowRunHead[],
  events: HistoryEvent[],
  folders: string[],
) {
  const prompts = promptsIn(folders);
  const stored = events.map((event) =>
    event.type === "message" ? event.text : event.type === "started" && event.message?.text,
  );
  const offered = new Set(heads.flatMap(({ state }) => undelivered(state).map(({ text }) => text)));
  const violations: string[] = [];
  let [delivered, repeats] = [0, 0];
  for (const text of people.messages) {
    const times = stored.filter((each) => each === text).length;
    if (times !== 1) violations.push(`"${text}" is in history ${times} times`);
    const got = prompts.filter((prompt) => prompt.text.includes(text));
    if (got.length > 0) delivered++;
    else if (!offered.has(text)) violations.push(`"${text}" is lost`);
    const unmarked = got.filter((prompt) => !prompt.text.includes(`seen it already.\n\n${text}`));
    if (new Set(unmarked.map(({ session }) => session)).size < unmarked.length)
      violations.push(`"${text}" reached one conversation twice`);
    repeats += got.length - new Set(got.map(({ session }) => session)).size;
  }
  const seen = {
    "messages sent": people.messages.length,
    "messages delivered": delivered,
    "marked repeats": repeats,
    "follow-ups": heads.filter(({ state }) => state.follows).length,
    pauses: events.filter(({ type }) => type === "pause").length,
  };
  return { violations, seen };
}
