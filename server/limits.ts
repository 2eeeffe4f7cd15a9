import { asText } from "./text/as-text.ts";

const KB = 1024;
const MB = 1024 * KB;

/** The stated limits. Sizes are in bytes of UTF-8. */
export const limits = {
  flowFile: 256 * KB,
  /** All the prompt files of one flow, each counted for every step that uses it. */
  promptFiles: 4 * MB,
  argument: 16 * KB,
  allArguments: 64 * KB,
  answer: 64 * KB,
  pendingMessages: 20,
  attachment: 20 * MB,
  /** On one start, message, answer or result. */
  attachments: 20,
  result: 8 * MB,
  resultDepth: 256,
  childDepth: 8,
  /** Running at once. One more stops the one that was opened longest ago. */
  previews: 8,
  /** In characters. */
  title: 200,
  prerequisites: 50,
  /** In one list or import. */
  tickets: 200,
  /** How many of a flow's last ended flow runs Insights, replay and `self-improve` read. */
  sample: { least: 3, usual: 10, most: 50 },
  /** A search counts this many cards in a column, and one more to tell that it stopped. */
  searchCount: 100,
  /** For sessions in people's own terminals. `sessions` and `callsPerMinute` are for each member. */
  terminal: { sessions: 50, callsPerMinute: 1200, requests: 20, request: 256 * KB, lastWords: 4000 },
} as const;

export function byteLength(value: unknown): number {
  return new TextEncoder().encode(asText(value)).length;
}

export function formatLimit(bytes: number): string {
  return bytes >= MB ? `${bytes / MB} MB` : `${bytes / KB} KB`;
}
