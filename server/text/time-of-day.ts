/** The next time that the local clock shows `text`, such as "22:00". Undefined for any other text. */
export function nextTimeOfDay(text: string, now = new Date()): Date | undefined {
  const [, hours, minutes] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text) ?? [];
  if (!hours) return undefined;
  const on = (day: number) =>
    new Date(now.getFullYear(), now.getMonth(), day, Number(hours), Number(minutes));
  return on(now.getDate()) > now ? on(now.getDate()) : on(now.getDate() + 1);
}
