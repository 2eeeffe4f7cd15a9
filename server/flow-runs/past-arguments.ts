import { checkArguments } from "../flows/arguments.ts";
import type { Flow } from "../flows/flow.ts";
import type { Json } from "../flows/json.ts";

/** A past flow run's arguments for another version of its flow: without those that are gone, and with new defaults. */
export function argumentsFor(flow: Flow, past: Record<string, Json>): Record<string, Json> {
  const declared = Object.entries(past).filter(([name]) => Object.hasOwn(flow.args, name));
  return checkArguments(flow, Object.fromEntries(declared));
}
