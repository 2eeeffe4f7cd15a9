import { TRPCError } from "@trpc/server";
import { z } from "zod";
import { type ErrorCode, errorStatus, Refusal } from "../errors.ts";
import { invalidInput } from "../parse-input.ts";
import { storageProblem } from "../store/storage-problem.ts";
import type { Store } from "../store/store.ts";

/** An error as a client may see it. */
export type Failure = { code: ErrorCode | "internal"; status: number; message: string };

function refusalOf(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (!(error instanceof TRPCError)) return undefined;
  if (error.cause instanceof Refusal) return error.cause;
  if (error.code === "INTERNAL_SERVER_ERROR") return undefined;
  if (error.cause instanceof z.ZodError) return invalidInput(error.cause);
  return new Refusal(error.code === "NOT_FOUND" ? "not_found" : "invalid", error.message);
}

/** Only a refusal's message is written for users. Any other may hold paths or SQL, so it stays in the log. */
export function failureOf(error: unknown): Failure {
  const refusal = refusalOf(error);
  return refusal
    ? { code: refusal.code, status: errorStatus[refusal.code], message: refusal.message }
    : { code: "internal", status: 500, message: "Something went wrong in the server. Its log says what." };
}

/** Returns a 503 that names the cause, if an unexpected error came from a full disk or a database outage. */
export async function withOutageExplained(store: Store, error: unknown): Promise<unknown> {
  const problem = !refusalOf(error) && (await storageProblem(store, { afterFailure: true }));
  if (!problem) return error;
  store.logger.error({ err: error }, problem);
  return new Refusal("unavailable", problem);
}
