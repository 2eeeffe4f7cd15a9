import { expect, test } from "vitest";
import { requestText, showsWhole } from "./agreement.ts";

const permission = (request) => ({
  cause: "permission",
  question: "Edit it",
  detail: { type: "permission", request: { scope_label: "all edits", ...request } },
});
const command = (command) => permission({ command });
const edit = permission({ diffs: [{ path: "a.js", old_text: "check()\nrun()", new_text: "log()\nrun()" }] });
const question = { cause: "question", question: "Ship it?\n\nIt drops the table." };
const allow = { action: "allow" };
const ship = { action: "answer", answer: "ship" };

test.each([
  ["a command", command("ls -l"), allow, "$ ls -l", true],
  ["a cut command", command("ls; rm x"), allow, "$ ls…", false],
  ["two lines shown as one", command("echo a\nrm x"), allow, "echo a rm x", false],
  ["a mark that reorders text", command("ls \u202ex"), allow, "ls \u202ex", false],
  ["that mark spelt out", command("ls \u202ex"), allow, "ls \\u{202e}x", true],
  ["a command without its input", permission({ command: "sh", input: "rm x" }), allow, "sh", false],
  ["a scope that is not named", command("ls"), { ...allow, for_flow_run: true }, "ls", false],
  ["an edit", edit, allow, `Edit it\n${requestText(edit)}`, true],
  ["an edit's added lines alone", edit, allow, `Edit it\n${requestText(edit, { hideRemoved: true })}`, false],
  ["a refusal of unseen text", command("ls; rm x"), { action: "deny" }, "", true],
  ["an option with its question", question, ship, "Ship it? It drops the table. ship", true],
  ["an option with a cut question", question, ship, "Ship it? ship", false],
  ["a remark that is left out", question, { ...ship, note: "and tag" }, `${question.question} ship`, false],
])("one tap agrees only to what is shown whole: %s", (_name, wait, action, message, whole) => {
  expect(showsWhole(message, wait, action)).toBe(whole);
});
