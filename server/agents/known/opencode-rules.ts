type Action = "allow" | "ask" | "deny";

/** By tool, then by pattern. Both may hold wildcards, and the last rule that matches decides. */
type Rules = Record<string, Action | Record<string, Action>>;

export type OpenCodeConfig = { permission?: Rules; agent?: Record<string, { permission?: Rules }> };

/** OpenCode's own agents that may not edit. A rule for all agents would override that. */
const readers = ["explore", "plan"];

/** The user's merged config, changed so that edits, commands and fetches ask wherever it does not deny them. */
export function askingConfig({ permission = {}, agent = {} }: OpenCodeConfig): OpenCodeConfig {
  const agents = [...new Set([...readers, ...Object.keys(agent)])].map((name) => {
    const own = asking(agent[name]?.permission ?? {}, []);
    return [name, { ...agent[name], permission: readers.includes(name) ? { edit: "deny", ...own } : own }];
  });
  return { permission: asking(permission, [["*", "ask"]]), agent: Object.fromEntries(agents) };
}

function asking(rules: Rules, first: [string, Action][]): Rules {
  const changed = { ...rules };
  for (const tool of ["edit", "bash", "webfetch"]) {
    const patterns = new Map(first);
    for (const [name, rule] of Object.entries(rules)) {
      if (!matches(name, tool)) continue;
      for (const [pattern, action] of Object.entries<Action>(
        typeof rule === "string" ? { "*": rule } : rule,
      )) {
        // Deleting moves a repeated key to the end.
        patterns.delete(pattern);
        patterns.set(pattern, action === "deny" ? "deny" : "ask");
      }
    }
    delete changed[tool];
    if (patterns.size === 0) continue;
    // Fetches take no patterns. Given a config that breaks its schema, OpenCode drops the user's model unasked.
    const whole = [...patterns.values()].includes("deny") ? "deny" : "ask";
    changed[tool] = tool === "webfetch" ? whole : Object.fromEntries(patterns);
  }
  return changed;
}

function matches(wildcard: string, name: string): boolean {
  const source = wildcard
    .replace(/[^\w*?]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll("?", ".");
  return new RegExp(`^${source}$`).test(name);
}
