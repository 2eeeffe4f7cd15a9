// What the engines and the workloads share.

/** What every no-op step returns: about 200 bytes of JSON. */
export const payload = (n) => ({ n, ok: true, text: "x".repeat(172) });

export const question = (id) => `Approve ${id}?`;

/** One-shot events by key. Call wait(key) before fire(key) can happen. */
export function events() {
  const waiting = new Map();
  return {
    wait: (key) => new Promise((resolve) => waiting.set(key, resolve)),
    fire(key, value) {
      waiting.get(key)?.(value);
      waiting.delete(key);
    },
  };
}

/** Calls job(0..count-1), keeping `width` calls in flight. */
export async function inFlight(count, width, job) {
  let next = 0;
  const lane = async () => {
    while (next < count) await job(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

export async function timed(job) {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

/** Nearest-rank percentile, p in (0, 100]. */
export const percentile = (values, p) =>
  values.toSorted((a, b) => a - b)[Math.ceil((p / 100) * values.length) - 1];

/** Reads the durability pragmas back; firstRow(sql) must use the engine's own connection. */
export async function sqliteSettings(firstRow) {
  const { journal_mode } = await firstRow("PRAGMA journal_mode");
  const { synchronous } = await firstRow("PRAGMA synchronous");
  return { journal_mode, synchronous: ["OFF", "NORMAL", "FULL", "EXTRA"][synchronous] };
}

export const PG_SETTINGS_SQL = `SELECT current_setting('server_version') AS postgres,
  current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS synchronous_commit`;
