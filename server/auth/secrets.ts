import { hash, randomBytes, timingSafeEqual } from "node:crypto";

export function newSecret(): string {
  return randomBytes(32).toString("hex");
}

/** What the database keeps of a token or link. Secrets are random, so a fast hash is enough. */
export function hashSecret(secret: string): string {
  return hash("sha256", secret);
}

/** Takes the same time wherever they differ. */
export function isSameSecret(given: string, wanted: string): boolean {
  return timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", wanted, "buffer"));
}
