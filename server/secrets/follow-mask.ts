import type { Store } from "../store/store.ts";
import { Mask } from "../text/mask.ts";
import { readSecrets } from "./read-secrets.ts";

/** Shorter than the model call that must come between an agent's refresh of its sign-in and any output of it. */
const READ_EVERY_MS = 250;

/** Runs `work` with a copy of the mask that also learns new secrets, such as a token that an agent refreshes. */
export async function followMask<Result>(
  store: Store,
  projectId: number,
  first: Mask,
  work: (mask: Mask) => Promise<Result>,
): Promise<Result> {
  const mask = new Mask([]);
  mask.include(first);
  let latest = first;
  async function read() {
    // While the database is away, the secrets that are known stay masked.
    const secrets = await readSecrets(store, projectId).catch(() => undefined);
    if (secrets && secrets.mask !== latest) {
      latest = secrets.mask;
      mask.include(latest);
    }
    if (working) timer = setTimeout(read, READ_EVERY_MS).unref();
  }
  let working = true;
  let timer = setTimeout(read, READ_EVERY_MS).unref();
  try {
    return await work(mask);
  } finally {
    working = false;
    clearTimeout(timer);
  }
}
