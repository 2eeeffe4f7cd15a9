import type { Writable } from "node:stream";
import { type Logger, levels, pino } from "pino";
import { messageOf, Refusal } from "../errors.ts";
import { credentialsIn } from "../settings/credentials.ts";
import type { Settings } from "../settings/settings.ts";
import { HIDDEN, Mask } from "../text/mask.ts";

/** Lines are dropped, and not piled up in memory, while nothing reads them. */
const MAX_UNREAD = 1024 * 1024;

const secretShapes = [
  // API tokens, one-time links and webhook secrets.
  /()\b(?:ny_)?[0-9a-f]{64}\b/g,
  /()\bwhsec_[\w+/=-]+/g,
  /(\bBearer |\bBasic )[\w.~+/=:-]{8,}/g,
  /(\/api\/(?:auth\/link|chat\/\w+)\/)[^\s"'/]+/g,
  /(:\/\/[^\s:/@]*:)[^\s/]+(?=@)/g,
  // Another service's address may be a secret as a whole, as a webhook's is.
  /(\bhttps?:\/\/[^\s/"']+\/)[^\s"']+/g,
];

/** JSON lines. Nothing logs a secret on purpose, but an error's message can quote one, so each text is cleaned. */
export function createLogger(
  { settings, databaseUrl }: { settings(): Settings; databaseUrl?: string },
  // Standard output belongs to the commands, some of which print nothing but a token.
  output: Writable & { isTTY?: boolean } = process.stderr,
): Logger {
  // A person at a terminal has the board for what goes well.
  const level = process.env.NEEDS_YOU_LOG_LEVEL || (output.isTTY ? "warn" : "info");
  if (level !== "silent" && !Object.hasOwn(levels.values, level)) {
    throw new Refusal("invalid", "NEEDS_YOU_LOG_LEVEL must be debug, info, warn, error or silent.");
  }
  // A log that nobody reads any more is no reason to stop flows.
  if (output.listenerCount("error") === 0) output.on("error", () => {});

  const secrets = new Set(credentialsIn([process.env, databaseUrl]));
  let mask = new Mask(secrets);
  let lastRead: Settings | undefined;

  function clean(text: string): string {
    return secretShapes.reduce((soFar, shape) => soFar.replace(shape, `$1${HIDDEN}`), mask.text(text));
  }

  function write(line: string): void {
    if (output.writableLength > MAX_UNREAD) return;
    try {
      const now = settings();
      if (now !== lastRead) {
        for (const secret of credentialsIn(now)) secrets.add(secret);
        mask = new Mask(secrets);
      }
      lastRead = now;
    } catch {
      // While the file has errors, the secrets that were last read stay hidden.
    }
    const cleaned = JSON.parse(line, (_key, value) => (typeof value === "string" ? clean(value) : value));
    output.write(`${JSON.stringify(cleaned)}\n`);
  }

  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    { write },
  );
}

/** Not its other fields, where libraries hang rows, requests and whole connections. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: messageOf(error) };
  const { name, message, stack, cause, code } = error as NodeJS.ErrnoException;
  return { type: name, message, code, stack, cause: cause === undefined ? undefined : messageOf(cause) };
}
