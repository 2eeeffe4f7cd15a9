import { isMap, isScalar, parseDocument, stringify } from "yaml";
import { firstLine, shorten } from "../text/shorten.ts";
import type { Json } from "./json.ts";
import { parseFlow } from "./parse-flow.ts";

type Ran = { name: string; source: string; args: Record<string, Json> };

const asYaml = (value: unknown) => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });

/** A flow that does what a flow run did, with a name to suggest. */
export function flowFromRun({ name, source, args }: Ran): { name: string; source: string } {
  if (name === "task" && typeof args.prompt === "string") return flowFromTask(args.prompt, args.agent);
  return { name: `${slug(name, 59)}-copy`, source: withDefaults(source, args) };
}

function slug(text: string, length: number): string {
  const words = text.toLowerCase().match(/[a-z0-9_]+/g) ?? ["my", "task"];
  return words.slice(0, 4).join("-").slice(0, length);
}

function flowFromTask(prompt: string, agent: Json | undefined) {
  const description = shorten(firstLine(prompt), 200);
  // The prompt was a value, and becomes a template.
  const template = prompt.replace(/\{(?=[{%])/g, '{{ "{" }}');
  const task = { prompt: template, agent: agent || undefined };
  return { name: slug(description, 64), source: asYaml({ description, propose: "auto", steps: { task } }) };
}

/** Only `args` is written anew, so the rest keeps its comments and layout. */
function withDefaults(source: string, values: Record<string, Json>): string {
  const { flow } = parseFlow(source, () => "Only the arguments matter here.");
  const { contents } = parseDocument(source);
  if (!flow || !isMap(contents)) return source;
  const pair = contents.items.find(({ key }) => isScalar(key) && key.value === "args");
  if (!pair?.value || !Object.keys(flow.args).some((name) => Object.hasOwn(values, name))) return source;

  const args = Object.fromEntries(
    Object.entries(flow.args).map(([name, { type, required, description, default: usual }]) => {
      const value = Object.hasOwn(values, name) ? values[name] : usual;
      return [
        name,
        { type, required: (required && value === undefined) || undefined, default: value, description },
      ];
    }),
  );
  const [before, after] = [source.slice(0, pair.key.range[0]), source.slice(pair.value.range[1])];
  if (contents.flow) return `${before}"args": ${JSON.stringify(args)}${after}`;
  const margin = /[ ]*$/.exec(before.slice(-200))?.[0] ?? "";
  return before + asYaml({ args }).replace(/\n(?=.)/g, `\n${margin}`) + after;
}
