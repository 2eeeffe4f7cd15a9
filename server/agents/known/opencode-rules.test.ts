import { expect, test } from "vitest";
import { askingConfig } from "./opencode-rules.ts";

test.each([
  ["no rules", {}, ["* ask"]],
  ["a denied pattern", { bash: { "rm *": "deny" } }, ["* ask", "rm * deny"]],
  ["a denied tool", { bash: "deny" }, ["* deny"]],
  ["an exception to a denial", { "*": "deny", bash: { "git *": "allow" } }, ["* deny", "git * ask"]],
  ["a wildcard that comes last", { bash: { "git *": "allow" }, "b*": "deny" }, ["git * ask", "* deny"]],
  ["everything allowed", { "*": "allow" }, ["* ask"]],
])("with %s, OpenCode asks about each command that the user does not deny", (_name, permission, rules) => {
  const changed = askingConfig({ permission }).permission;
  expect(Object.entries(changed.bash).map((rule) => rule.join(" "))).toEqual(rules);
  expect(Object.keys(changed).slice(-3)).toEqual(["edit", "bash", "webfetch"]);
});

test("an agent's own rules keep their denials, and cannot skip the question", () => {
  const { agent } = askingConfig({ agent: { build: { permission: { bash: "allow", edit: "deny" } } } });
  expect(agent.build.permission).toEqual({ bash: { "*": "ask" }, edit: { "*": "deny" } });
  expect(agent.explore.permission).toEqual({ edit: "deny" });
});
