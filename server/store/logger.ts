import { unescape as unescapeText } from "node:querystring";
import type { Writable } from "node:stream";
import { type Logger, levels, pino } from "pino";
import { messageOf, Refusal } from "../errors.ts";
import type { Settings } from "../settings/settings.ts";

const HIDDEN = "[hidden]";
/** Lines are dropped, and not piled up in memory, while nothing reads them. */
const MOST_UNREAD = 1024 * 1024;
/** Hiding a shorter text would mangle ordinary words. */
const SHORTEST_SECRET = 6;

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

function secretsIn(value: unknown, key = ""): string[] {
  if (typeof value === "string")
    return /token|secret|key|password|bot_id|database_url/i.test(key) ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => secretsIn(inner, name));
}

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

  const url = URL.parse(databaseUrl ?? "");
  const passwords = [url?.password, url?.searchParams.get("password"), unescapeText(url?.password ?? "")];
  const secrets = new Set([
    ...passwords.filter((each) => typeof each === "string"),
    ...secretsIn(process.env),
  ]);
  let lastRead: Settings | undefined;

  function clean(text: string): string {
    let cleaned = text;
    for (const secret of secrets)
      if (secret.length >= SHORTEST_SECRET) cleaned = cleaned.replaceAll(secret, HIDDEN);
    return secretShapes.reduce((soFar, shape) => soFar.replace(shape, `$1${HIDDEN}`), cleaned);
  }

  function write(line: string): void {
    if (output.writableLength > MOST_UNREAD) return;
    try {
      const now = settings();
      if (now !== lastRead) for (const secret of secretsIn(now)) secrets.add(secret);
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
