import { STATUS_CODES } from "node:http";

/** Settings shows its message, which therefore holds no address, token or text from the service. */
export class DeliveryFailure extends Error {
  /** Trying again would not help. */
  readonly final: boolean;
  /** The destination asked for this delay before the next try. */
  readonly retryAfterMs: number | undefined;

  constructor(
    message: string,
    { final = false, retryAfterMs }: { final?: boolean; retryAfterMs?: number } = {},
  ) {
    super(message);
    this.name = "DeliveryFailure";
    this.final = final;
    this.retryAfterMs = retryAfterMs;
  }
}

function retryAfterMs(header: string | null): number | undefined {
  if (!header) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? ms : undefined;
}

/** By default a reply in the 300s or 400s is final, unless it asks to try again later. */
export function failureOfReply(
  { status, headers }: Response,
  final = status < 500 && status !== 408 && status !== 429,
): DeliveryFailure {
  const redirect = status >= 300 && status < 400 ? " Redirects are not followed." : "";
  return new DeliveryFailure(`It answered ${`${status} ${STATUS_CODES[status] ?? ""}`.trim()}.${redirect}`, {
    final,
    retryAfterMs: retryAfterMs(headers.get("retry-after")),
  });
}

/** A POST that follows no redirect. It returns any reply, and throws a `DeliveryFailure` when there is none. */
export async function post(url: string, init: RequestInit & { signal: AbortSignal }): Promise<Response> {
  try {
    return await fetch(url, { ...init, method: "POST", redirect: "manual" });
  } catch (error) {
    if (init.signal.aborted) throw new DeliveryFailure("It did not answer in time.");
    const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code;
    throw new DeliveryFailure(`It could not be reached${code ? ` (${code})` : ""}.`);
  }
}
