import { isDeepStrictEqual } from "node:util";
import type { Node } from "jsonc-parser";
import { getNodeValue } from "jsonc-parser";
import { append, member, parseJson, remove } from "./edit-json.ts";

/** A settings file. `text` is undefined where there is none. `created` lists the parts that only our hooks need. */
export type Settings = { text: string | undefined; created: string[] };

/** Its `matcher` goes on its group, and limits it to the tools of that name. */
type WantedHook = { matcher?: string };

const FILE = "the file";

function locate(text: string) {
  const root = parseJson(text);
  if (root.type !== "object") throw new SyntaxError("it must hold an object");
  const hooks = member(root, "hooks");
  if (hooks && hooks.type !== "object") throw new SyntaxError('"hooks" must be an object');
  return { root, hooks };
}

/** Each event has a list of groups, and each group a list of hooks. */
function hooksOf(list: Node | undefined): Node[] {
  const groups = list?.type === "array" ? (list.children ?? []) : [];
  return groups.flatMap((group) => member(group, "hooks")?.children ?? []);
}

const runs = (hook: Node, command: string) => String(member(hook, "command")?.value).startsWith(command);
const equals = (node: Node, { matcher: _, ...hook }: WantedHook = {}) =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(getNodeValue(node))), hook);

/**
 * Makes `wanted`, by event, the only hooks that start with `command`. A hook that is already right stays in its place,
 * since Codex trusts hooks by their position. Throws a SyntaxError if the file is broken.
 */
export function setHooks(settings: Settings, command: string, wanted: Record<string, WantedHook>): Settings {
  const created = new Set(settings.created);
  const original = settings.text ?? "";
  if (settings.text === undefined) created.add(FILE);
  let text = original.trim() ? original : "{}\n";

  /** One edit moves all that follows it, so the file is parsed again after each. */
  function nextEdit(): string | undefined {
    const { root, hooks } = locate(text);
    for (const { children: [name, list] = [] } of hooks?.children ?? []) {
      const stale = hooksOf(list).find((hook) => runs(hook, command) && !equals(hook, wanted[name?.value]));
      const group = stale?.parent?.children?.length === 1 ? stale.parent.parent?.parent : undefined;
      if (stale) return remove(text, group ?? stale);
      if (list?.children?.length === 0 && !wanted[name?.value] && created.delete(`hooks.${name?.value}`))
        return remove(text, list);
    }
    for (const [event, { matcher, ...hook }] of Object.entries(wanted)) {
      const list = member(hooks, event);
      if (list && list.type !== "array") throw new SyntaxError(`"hooks.${event}" must be a list`);
      if (hooksOf(list).some((each) => equals(each, hook))) continue;
      if (list) return append(text, list, { matcher, hooks: [hook] });
      created.add(hooks ? `hooks.${event}` : "hooks");
      return hooks ? append(text, hooks, [], event) : append(text, root, {}, "hooks");
    }
    return hooks?.children?.length === 0 && created.delete("hooks") ? remove(text, hooks) : undefined;
  }

  for (let edited = nextEdit(); edited !== undefined; edited = nextEdit()) text = edited;
  return { text: text === "{}\n" && created.delete(FILE) ? undefined : text, created: [...created] };
}
