import { unescape as unescapeText } from "node:querystring";

/** Judged by the end of the name, so that `MAX_TOKENS`, `KEYBOARD` and `TOKEN_FILE` do not count. */
const credentialName =
  /(?:token|secret|passw(?:or)?d|passphrase|apikey|(?:^|[_-])(?:key|pass|pat|auth|credentials?|bot_id))(?:_?\d+)?$|secret_key|bearer_token/i;

/** The credentials in settings or an environment: values with such a name, and the passwords in addresses. */
export function credentialsIn(value: unknown, name = ""): string[] {
  if (typeof value === "object" && value !== null)
    return Object.entries(value).flatMap(([key, inner]) => credentialsIn(inner, key));
  if (typeof value !== "string") return [];
  const url = value.includes("://") ? URL.parse(value) : null;
  const passwords = url ? [url.password, unescapeText(url.password), url.searchParams.get("password")] : [];
  const isPath = /^~?(?:\/[\w.-]+){2,}$/.test(value) && value.includes(".");
  return [credentialName.test(name) && !isPath ? value : null, ...passwords].filter((each): each is string =>
    Boolean(each),
  );
}
