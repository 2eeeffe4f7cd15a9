/** A request that carries drafts. It is stored until it is known to have arrived, so it outlasts a cut reply. */
export type Sending = {
  flowRunId: number;
  /** What to tell the author once it has arrived. */
  done: string;
  /** By name, the part of each draft that the request carries. */
  drafts: Record<string, unknown>;
};

/** Asks the server whether the request with this key was carried out. */
export type Arrived = (request: { id: number; key: string }) => Promise<boolean>;

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** What is left of a draft once `sent` has gone. Its author may have typed on meanwhile, in any tab. */
function without(draft: unknown, sent: unknown): unknown {
  if (same(draft, sent)) return undefined;
  if (!draft || !sent) return draft;
  if (typeof draft === "string") {
    const rest = draft.slice(String(sent).length);
    return draft === sent + rest && /^\s/.test(rest) ? rest.trimStart() : draft;
  }
  if (Array.isArray(draft)) {
    const rest = draft.filter((item) => !(sent as []).some((gone) => same(item, gone)));
    return rest.length > 0 ? rest : undefined;
  }
  const parts = Object.entries(draft).map(([key, part]) => [key, without(part, Object(sent)[key])]);
  return Object.fromEntries(parts.filter(([, part]) => part !== undefined));
}

/**
 * Owns all text that was typed and not sent. A draft leaves it in two ways only: the server has it, or its author
 * discards it. Tabs share the storage, so every change starts from what is stored now.
 */
export function createDrafts(storage: () => Storage, onChange: () => void) {
  let prefix = "";
  /** What the storage refused, because it is full or switched off. It lasts as long as the page. */
  const unsaved = new Map<string, string | null>();
  /** React needs the same object for as long as a draft is unchanged. */
  const parsed = new Map<string, { json: string | null; value: unknown }>();
  /** The names of the sendings whose reply this page still waits for. */
  const awaited = new Set<string>();

  function stored<Result>(use: (storage: Storage) => Result): Result | undefined {
    try {
      return prefix ? use(storage()) : undefined;
    } catch {
      return undefined;
    }
  }

  function get<Value>(name: string): Value | null {
    const json = (unsaved.has(name) ? unsaved.get(name) : stored((it) => it.getItem(prefix + name))) ?? null;
    if (parsed.get(name)?.json !== json) parsed.set(name, { json, value: JSON.parse(json ?? "null") });
    return parsed.get(name)?.value as Value | null;
  }

  function set(name: string, value: unknown): void {
    const json = value === null || value === undefined ? null : JSON.stringify(value);
    if (json) unsaved.set(name, json);
    else unsaved.delete(name);
    stored((it) => {
      if (json) it.setItem(prefix + name, json);
      else it.removeItem(prefix + name);
      unsaved.delete(name);
    });
    onChange();
  }

  function names(): string[] {
    const own = (stored(Object.keys) ?? []).filter((key) => key.startsWith(prefix));
    return [...new Set([...own.map((key) => key.slice(prefix.length)), ...unsaved.keys()])].sort();
  }

  /** Takes the text of a sending that has arrived out of its drafts. */
  function confirm(name: string): void {
    for (const [draft, sent] of Object.entries(get<Sending>(name)?.drafts ?? {}))
      set(draft, without(get(draft), sent));
    set(name, null);
  }

  /**
   * Makes a request under a key that the server records. If no reply comes, the server is asked whether it arrived,
   * and the result is null if it did. The same text goes under the same key again, so that it cannot arrive twice.
   */
  async function send<Reply>(sending: Sending, request: (key: string) => Promise<Reply>, arrived: Arrived) {
    const id = sending.flowRunId;
    const earlier = names().find((name) => name.startsWith("sending:") && same(get(name), sending));
    const key = earlier?.split(":")[2] ?? `${Date.now()}${Math.random()}`;
    const name = `sending:${id}:${key}`;
    awaited.add(name);
    if (Object.values(sending.drafts).some(Boolean)) set(name, sending);
    try {
      const reply = await request(key).catch(async (error) => {
        if (await arrived({ id, key }).catch(() => false)) return null;
        throw error;
      });
      confirm(name);
      return reply;
    } finally {
      awaited.delete(name);
    }
  }

  return {
    get,
    set,
    names,
    send,
    confirm,
    awaited,
    unsaved,
    /** Until this is called, no stored draft can be read. */
    signIn(author: string) {
      prefix = `drafts/${author}/`;
      onChange();
    },
  };
}

export type Drafts = ReturnType<typeof createDrafts>;
