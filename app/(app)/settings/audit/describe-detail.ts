/** Ids that tie records together, and tell a reader nothing. */
const hiddenFields = new Set(["wait_id", "id"]);

function describeValue(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  return "name" in value ? String(value.name) : JSON.stringify(value);
}

/** The detail of an action on a flow run is JSON: the flow's name, and the action's fields. */
export function describeDetail(detail: string): string {
  const { flow, ...fields }: Record<string, unknown> = JSON.parse(detail);
  const shown = Object.entries(fields).filter(([key, value]) => value !== null && !hiddenFields.has(key));
  return [flow, ...shown.map(([key, value]) => `${key.replaceAll("_", " ")}: ${describeValue(value)}`)].join(
    " · ",
  );
}
