import { LRUCache } from "lru-cache";
import { Refusal } from "../errors.ts";
import { usernameOf } from "./members.ts";

const WINDOW_MS = 10 * 60_000;
const FAILURES_PER_NAME_AND_ADDRESS = 10;
const FAILURES_PER_NAME = 30;
const FAILURES_PER_ADDRESS = 30;

/** Bounds wrong passwords, for each name and each address, so that one address locks out nobody else. Links are never limited: they cannot be guessed. */
export class SignInLimit {
  readonly #windows = new LRUCache<string, { attempts: number }>({ max: 10_000, ttl: WINDOW_MS });

  /** The attempt is counted before it runs, so that a burst cannot slip through, and forgiven if it succeeds. */
  async attempt<Result>(
    name: string,
    { address, isProxy }: { address: string; isProxy: boolean },
    signIn: () => Promise<Result>,
  ): Promise<Result> {
    const windows = [
      ...(isProxy ? [] : [this.#window(`address ${address}`, FAILURES_PER_ADDRESS)]),
      this.#window(`pair ${address} ${usernameOf(name)}`, FAILURES_PER_NAME_AND_ADDRESS),
      this.#window(`name ${usernameOf(name)}`, FAILURES_PER_NAME),
    ];
    for (const window of windows) window.attempts++;
    const result = await signIn();
    for (const window of windows) window.attempts--;
    return result;
  }

  #window(key: string, allowed: number) {
    const known = this.#windows.get(key);
    if (known && known.attempts >= allowed) {
      const minutes = Math.ceil(this.#windows.getRemainingTTL(key) / 60_000);
      throw new Refusal(
        "rate_limited",
        `Too many wrong passwords. Try again in ${minutes} min, or use a sign-in link.`,
      );
    }
    if (known) return known;
    const window = { attempts: 0 };
    this.#windows.set(key, window);
    return window;
  }
}
