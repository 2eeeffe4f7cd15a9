import { messageOf, Refusal, RetryLater } from "../errors.ts";
import { oneLine } from "../text/shorten.ts";

type Reply = { status: number; headers: Record<string, string | undefined> };

/** The forge answered, and refused. */
export class ForgeError extends Refusal {
  readonly status: number;

  constructor(status: number, message: string) {
    super("conflict", message);
    this.status = status;
  }
}

/** The forge is down or out of reach, which passes without anyone's help. */
export function isOutage(error: unknown): boolean {
  if (error instanceof ForgeError) return error.status >= 500;
  return error instanceof Refusal && error.code === "unavailable";
}

/** Null where the forge has no such thing. */
export function orMissing<Reply>(reply: Promise<Reply>): Promise<Reply | null> {
  return reply.catch((error) =>
    error instanceof ForgeError && [404, 410].includes(error.status) ? null : Promise.reject(error),
  );
}

/** Turns an error of Octokit's into one that tells the user what to do. */
export function explainFailure(
  { apiUrl, token, repository }: Record<"apiUrl" | "token" | "repository", string>,
  tokenHint: string,
  error: unknown,
): Refusal {
  const { host } = new URL(apiUrl);
  const said = messageOf(error)
    .replaceAll(token, "[token]")
    .replace(/ - https?:\S+$/, "");
  const reason = oneLine(said, 500).replace(/\.?$/, ".");
  const { response, name } = error as { response?: Reply; name?: string };
  if (!response) return new Refusal("unavailable", `${host} could not be reached: ${reason}`);
  const { status, headers } = response;
  if (name === "GraphqlResponseError") return new ForgeError(422, `${host} refused: ${reason}`);

  const until = limitedUntil(response, reason);
  if (until !== undefined) return new RetryLater(`${host} has limited the rate of requests.`, until);
  const permissions = headers["x-accepted-github-permissions"];
  const advice = [401, 403, 404].includes(status)
    ? ` Check that the token for ${host} may write to ${repository}${permissions ? ` (${permissions})` : ""}. ${tokenHint}`
    : "";
  return new ForgeError(status, `${host} answered ${status}: ${reason}${advice}`);
}

/** When to try again, in the order that GitHub's docs give. Undefined if the reply is not about a rate limit. */
function limitedUntil({ status, headers }: Reply, reason: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const after = headers["retry-after"];
  const inSeconds = (seconds: number) => Date.now() + Math.max(seconds, 1) * 1000;
  if (after) return /^\d+$/.test(after) ? inSeconds(Number(after)) : Date.parse(after) || inSeconds(60);
  if (headers["x-ratelimit-remaining"] === "0")
    return (Number(headers["x-ratelimit-reset"]) + 1) * 1000 || inSeconds(60);
  return status === 429 || /rate limit/i.test(reason) ? inSeconds(60) : undefined;
}
