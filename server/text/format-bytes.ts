const units = ["KB", "MB", "GB", "TB"];

/** "1.3 GB", "640 MB" */
export function formatBytes(bytes: number): string {
  const power = Math.max(1, Math.min(units.length, Math.floor(Math.log2(bytes) / 10)));
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${units[power - 1]}`;
}
