import { counted } from "../../text/counted.ts";
import type { Prisma } from "../database.ts";
import type { LogEntry } from "./log-entry.ts";

const CHUNK_LENGTH = 32 * 1024;
const ENTRY_LENGTH = 200;
const FLUSH_MS = 100;
const RETRY_MS = 500;
const BACKLOG_CHUNKS = 32;
// A command that prints without end must not fill the disk that every flow run depends on.
const MAX_STORED = 128 * 1024 * 1024;
const CUT: LogEntry = {
  type: "note",
  text: "\nThe log is cut here, at 128 MB. Its last part follows when the run ends.\n",
};

type Chunk = { entries: LogEntry[]; length: number };
type Listeners = { written(): void; failed(error: unknown): void };

function lossNote(length: number): Chunk {
  const text = `\nAbout ${counted(length, "character")} of output were lost here: the disk was full, or the database was unavailable.\n`;
  return { entries: [{ type: "note", text }], length: 0 };
}

/** Stores a run's log in chunks of bounded size, a few times a second, so that a reader can take any part. */
export class LogWriter {
  readonly #prisma: Prisma;
  readonly #ids: { flowRunId: number; runId: number };
  readonly #listeners: Listeners;
  #chunks: Chunk[] = [];
  #stored = 0;
  /** The length of the chunks that are on their way to the database. */
  #unsaved = 0;
  /** The length of what could not be stored, until a note in the log says so. */
  #lost = 0;
  #retry: NodeJS.Timeout | undefined;
  #seq: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #writing = Promise.resolve();

  constructor(prisma: Prisma, ids: { flowRunId: number; runId: number }, listeners: Listeners) {
    this.#prisma = prisma;
    this.#ids = ids;
    this.#listeners = listeners;
  }

  write(entry: LogEntry): void {
    if (!("text" in entry)) this.#add(entry, ENTRY_LENGTH + JSON.stringify(entry).length);
    else {
      for (let from = 0; from < entry.text.length; from += CHUNK_LENGTH) {
        const text = entry.text.slice(from, from + CHUNK_LENGTH);
        this.#add({ type: entry.type, text }, text.length);
      }
    }
    this.#timer ??= setTimeout(() => this.#flush(), FLUSH_MS);
  }

  /** A writer that can wait calls this between writes, and memory stays bounded. */
  async room(): Promise<void> {
    if (this.#chunks.length >= BACKLOG_CHUNKS) this.#flush();
    if (this.#unsaved >= BACKLOG_CHUNKS * CHUNK_LENGTH) await this.#writing;
  }

  /** Stores the rest. Never rejects: a log that cannot be stored does not fail its run. */
  end(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#save(this.#chunks.splice(0));
    return this.#writing;
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#stored >= MAX_STORED) {
      this.#chunks = this.#chunks.slice(-BACKLOG_CHUNKS / 2);
      return;
    }
    const chunks = this.#chunks.splice(0);
    for (const { length } of chunks) this.#stored += length;
    this.#save(this.#stored < MAX_STORED ? chunks : [...chunks, { entries: [CUT], length: 0 }]);
  }

  #save(chunks: Chunk[]): void {
    if (chunks.length === 0 && this.#lost === 0) return;
    const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    this.#unsaved += length;
    this.#writing = this.#writing.then(async () => {
      clearTimeout(this.#retry);
      try {
        await this.#store(this.#lost > 0 ? [lossNote(this.#lost), ...chunks] : chunks);
        this.#lost = 0;
      } catch (error) {
        if (this.#lost === 0) this.#listeners.failed(error);
        this.#lost += length;
        // The note is stored once it can be, even if the run has ended by then.
        this.#retry = setTimeout(() => this.#save([]), RETRY_MS).unref();
      }
      this.#unsaved -= length;
    });
  }

  #add(entry: LogEntry, length: number): void {
    const chunk = this.#chunks.at(-1);
    if (!chunk || chunk.length + length > CHUNK_LENGTH) {
      this.#chunks.push({ entries: [entry], length });
      return;
    }
    const last = chunk.entries.at(-1);
    if (last && "text" in last && "text" in entry && last.type === entry.type) last.text += entry.text;
    else chunk.entries.push(entry);
    chunk.length += length;
  }

  async #store(chunks: Chunk[]): Promise<void> {
    const { runId } = this.#ids;
    const first = this.#seq ?? (await this.#prisma.logChunk.count({ where: { runId } })) + 1;
    const at = new Date();
    const data = chunks.map(({ entries }, index) => {
      const plan = entries.findLast((entry) => entry.type === "plan");
      return {
        ...this.#ids,
        at,
        seq: first + index,
        data: JSON.stringify(entries),
        plan: plan && JSON.stringify(plan.items),
      };
    });
    // A write whose reply is lost may have landed, so after a failure the chunks are counted again.
    this.#seq = undefined;
    await this.#prisma.logChunk.createMany({ data });
    this.#seq = first + chunks.length;
    this.#listeners.written();
  }
}
