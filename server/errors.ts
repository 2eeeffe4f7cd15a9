/** Every refusal that a user can meet, with its HTTP status. */
export const errorStatus = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  proposal_changed: 409,
  wait_changed: 409,
  action_not_available: 409,
  too_large: 413,
  rate_limited: 429,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof errorStatus;

/** An error whose message is written for the user: what is wrong, where, and what to do next. */
export class Refusal extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.name = "Refusal";
    this.code = code;
  }
}

/** An outside service asks for a wait. A step that meets this pauses until then, and runs again. */
export class RetryLater extends Refusal {
  /** Null where the service names no time. */
  readonly until: number | null;

  constructor(message: string, until: number | null) {
    super("rate_limited", message);
    this.until = until;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
