import { messageOf, Refusal } from "../../errors.ts";

export function cannotOpen(error: unknown): Refusal {
  // A host with several addresses fails with one error for each, and no message of its own.
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  return new Refusal(
    "unavailable",
    `Cannot open the PostgreSQL database at DATABASE_URL: ${messageOf(cause)}`,
  );
}
