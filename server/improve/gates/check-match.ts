import type { Flow } from "../../flows/flow.ts";
import type { Json } from "../../flows/json.ts";
import { withoutMiddle } from "../../text/shorten.ts";
import { type FieldChange, flowChanges } from "../flow-changes.ts";

const placeOf = ({ step, field }: FieldChange) =>
  step === null ? `the flow's ${field}` : `${step}.${field}`;
const shown = (value: Json | undefined) =>
  value === undefined ? "absent" : withoutMiddle(JSON.stringify(value), 1000);

/** Both ways: all that was proposed is in the edited flow, and nothing else is. */
export function matchProblems(original: Flow, proposed: Flow, edited: Flow): string[] {
  const wanted = new Set(flowChanges(original, proposed).map(placeOf));
  return flowChanges(proposed, edited).map((change) => {
    const place = placeOf(change);
    const values = `It must be ${shown(change.before)}, but is ${shown(change.after)}.`;
    return wanted.has(place)
      ? `${place} is not as proposed. ${values}`
      : `${place} was changed, which the proposal does not do. ${values}`;
  });
}
