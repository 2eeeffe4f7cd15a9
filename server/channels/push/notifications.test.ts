import { expect, test } from "vitest";
import { isPushService } from "./endpoints.ts";
import { waitNotification } from "./notifications.ts";

const notice = { type: "proposal", flow: "ship", flow_run_id: 27, wait_id: 3 };
const permission = (request) => ({ detail: { type: "permission", request } });
const shown = (action, wait = {}, text = "Why") =>
  waitNotification(notice, { question: "Go on?", proposal: { run_id: 9, text, action }, ...wait }, true);

test.each([
  ["more runs", { action: "more_runs", runs: 2 }, {}, "Take: allow 2 more runs"],
  [
    "a command that is shown whole",
    { action: "allow" },
    permission({ command: "npm test" }),
    "Take: allow it once",
  ],
  [
    "an answer to a question that is cut short",
    { action: "answer", answer: "go" },
    { cause: "question", question: "word ".repeat(100) },
    undefined,
  ],
  ["a stop", { action: "stop" }, {}, undefined],
  ["an answer that is cut short", { action: "answer", answer: "word ".repeat(100) }, {}, undefined],
  ["a command of two lines", { action: "allow" }, permission({ command: "ls\nnpm publish" }), undefined],
  [
    "a command that is turned around",
    { action: "allow" },
    permission({ command: "ls \u202e mr" }),
    undefined,
  ],
  [
    "a file edit",
    { action: "allow" },
    permission({ diffs: [{ path: "a", old_text: null, new_text: "b" }] }),
    undefined,
  ],
  [
    "a lasting permission",
    { action: "allow", for_flow_run: true },
    permission({ command: "ls", scope_label: "this command" }),
    undefined,
  ],
])("Take is offered only for what the notification shows in full: %s", (_, action, wait, label) => {
  expect(shown(action, wait).take?.label).toBe(label);
});

test("the longest texts fit one push message", () => {
  const long = "😀".repeat(50_000);
  const notification = shown(
    { action: "answer", answer: long },
    { question: long, ...permission({ command: long }) },
    long,
  );
  expect(Buffer.byteLength(JSON.stringify(notification))).toBeLessThan(3800);
});

test.each([
  ["https://fcm.googleapis.com/fcm/send/a", true],
  ["https://updates.push.services.mozilla.com/wpush/v2/a", true],
  ["https://web.push.apple.com/a", true],
  ["https://wns2-par02p.notify.windows.com/w/?token=a", true],
  ["https://push.example.com/a", true],
  ["https://push.example.com:8443/a", false],
  ["http://fcm.googleapis.com/a", false],
  ["https://fcm.googleapis.com:8443/a", false],
  ["https://fcm.googleapis.com.example.org/a", false],
  ["https://fcm.googleapis.com@example.org/a", false],
])("whether %s names a push service is %s", (endpoint, expected) => {
  expect(isPushService(endpoint, ["https://push.example.com"])).toBe(expected);
});
