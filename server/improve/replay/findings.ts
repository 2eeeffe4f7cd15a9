export type Difference = {
  kind: "route" | "limit" | "gate" | "wait" | "ending";
  step: string | null;
  message: string;
};

/** Why a replay says less than it seems to. */
export type Caveat = { kind: "record_ends" | "untested"; step: string | null; message: string };

/** What a replay has found so far. Each sentence is kept once, however often its step runs. */
export class Findings {
  readonly #differences = new Map<string, Difference>();
  readonly #caveats = new Map<string, Caveat>();

  differ(kind: Difference["kind"], step: string | null, message: string): void {
    this.#differences.set(message, { kind, step, message });
  }

  caveat(kind: Caveat["kind"], step: string | null, message: string): void {
    this.#caveats.set(message, { kind, step, message });
  }

  get differences(): Difference[] {
    return [...this.#differences.values()];
  }

  get caveats(): Caveat[] {
    return [...this.#caveats.values()];
  }
}
