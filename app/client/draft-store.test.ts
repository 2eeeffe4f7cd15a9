import * as fc from "fast-check";
import { expect, test } from "vitest";
import { filledIn, withTyped } from "../cards/action-draft";
import { contentOf, editUnsent, findUnsent } from "../messages/find-unsent";
import { draftName } from "./draft-name";
import { createDrafts } from "./draft-store";

/** As in a browser, only the items are its own keys. */
const newStorage = () =>
  Object.create({
    getItem(key) {
      return this[key] ?? null;
    },
    setItem(key, value) {
      this[key] = value;
    },
    removeItem(key) {
      delete this[key];
    },
  });

function openTab(storage, member) {
  const drafts = createDrafts(
    () => storage,
    () => {},
  );
  drafts.signIn(member);
  return drafts;
}

const waitOf = (wait_id) => ({ wait_id, since: "then", strict: false });
const wordsIn = (value) => JSON.stringify(value ?? null).match(/<\w+ \d+>/g) ?? [];

/** One browser with two tabs, and a server with two flow runs. A tab sees those as they were when it last looked. */
class World {
  storage = newStorage();
  flowRuns = [0, 1].map((id) => ({ id, started_at: "once", status: "waiting", needs_you: waitOf(id) }));
  received = [];
  typed = [];
  member = "ada";
  tabs = [0, 1].map(() => this.load());
  server = {
    read: async (id) => structuredClone(this.flowRuns[id]),
    arrived: async ({ key }) => this.received.some((request) => request.key === key),
  };

  load() {
    const seen = structuredClone(this.flowRuns);
    return { drafts: openTab(this.storage, this.member), seen, requests: [], unsent: [] };
  }

  word() {
    this.typed.push(`<${this.member} ${this.typed.length}>`);
    return this.typed.at(-1);
  }

  /** The request stays on its way until a later step delivers it, or cuts it off. */
  send(tab, flowRun, drafts, body, waitId) {
    const { member } = this;
    let online = true;
    const request = (key) =>
      new Promise((resolve, reject) =>
        tab.requests.push((fate, replies = true) => {
          const now = this.flowRuns[flowRun.id];
          const taken = fate !== "lost" && (waitId === undefined || now.needs_you?.wait_id === waitId);
          if (taken && !this.received.some((earlier) => earlier.key === key)) {
            this.received.push({ key, member, body });
            if (waitId !== undefined) now.needs_you = waitOf(waitId + 2);
          }
          online = fate !== "cut, and offline";
          if (replies) (taken && fate === "answered" ? resolve : reject)(fate);
        }),
      );
    const arrived = (asked) => (online ? this.server.arrived(asked) : Promise.reject());
    tab.drafts.send({ flowRunId: flowRun.id, done: "Sent", drafts }, request, arrived).catch(() => {});
  }
}

const change = ({ drafts }, name, next) => drafts.set(name, next(drafts.get(name)));
const typeOn = (text, word) => (text ? `${text} ${word}` : word);

function typeOnCard(world, tab, flowRun, field) {
  if (!flowRun.needs_you) return;
  change(tab, draftName("wait", flowRun), (draft) => ({
    ...draft,
    fields: { ...draft?.fields, [field]: typeOn(draft?.fields?.[field], world.word()) },
  }));
}

function press(world, tab, flowRun, action, takesAlong, inAction) {
  if (!flowRun.needs_you) return;
  const name = draftName("wait", flowRun);
  const draft = tab.drafts.get(name);
  const typed = withTyped(action(draft?.fields), draft, takesAlong, inAction);
  world.send(tab, flowRun, { [name]: typed.sent }, typed.action, flowRun.needs_you.wait_id);
}

const steps = {
  "type an answer": (world, tab, flowRun) => typeOnCard(world, tab, flowRun, "answer"),
  "type a reason": (world, tab, flowRun) => typeOnCard(world, tab, flowRun, "reason"),
  "type a message": (world, tab, flowRun) =>
    change(tab, draftName("message", flowRun), (text) => typeOn(text, world.word())),
  comment: (world, tab, flowRun) =>
    change(tab, draftName("comments", flowRun), (all) => [...(all ?? []), { path: "a", text: world.word() }]),
  "edit a proposal": (_, tab, flowRun) =>
    flowRun.needs_you &&
    change(tab, draftName("wait", flowRun), (draft) =>
      filledIn(draft, "answer", { answer: "proposed", note: "" }, flowRun.needs_you),
    ),
  "press an option": (...at) =>
    press(...at.slice(0, 3), () => ({ action: "answer", answer: "ship" }), true, []),
  "choose an option in the form": (...at) =>
    press(...at.slice(0, 3), () => ({ action: "answer", answer: "ship" }), true, ["answer"]),
  "press Retry": (...at) => press(...at.slice(0, 3), () => ({ action: "retry" }), false, []),
  deny: (...at) =>
    press(...at.slice(0, 3), (fields) => ({ action: "deny", reason: fields?.reason }), false, ["reason"]),
  "send the message"(world, tab, flowRun) {
    const names = [draftName("message", flowRun), draftName("comments", flowRun)];
    const drafts = Object.fromEntries(names.map((name) => [name, tab.drafts.get(name)]));
    world.send(tab, flowRun, drafts, drafts);
  },
  "a request ends": (_, tab, __, fate) => tab.requests.shift()?.(fate),
  async look(world, tab) {
    tab.seen = structuredClone(world.flowRuns);
    tab.unsent = await findUnsent(tab.drafts, world.server, () => {});
  },
  "type in unsent text"(world, { drafts, unsent: [first] }) {
    if (first) editUnsent(drafts, first.name, typeOn(contentOf(drafts, first.name).text, world.word()));
  },
  "send unsent text"(world, tab) {
    const [first] = tab.unsent;
    const content = first && contentOf(tab.drafts, first.name);
    if (first) world.send(tab, first.flowRun, content.drafts, content.text);
  },
  reload(world, tab, _, fate) {
    for (const request of tab.requests) request(fate, false);
    world.tabs[world.tabs.indexOf(tab)] = world.load();
  },
  "the other member signs in"(world, _, __, fate) {
    world.member = world.member === "ada" ? "bob" : "ada";
    for (const tab of world.tabs) steps.reload(world, tab, null, fate);
  },
  "a teammate answers"({ flowRuns }, _, { id }) {
    flowRuns[id].needs_you &&= waitOf(flowRuns[id].needs_you.wait_id + 2);
  },
  "a teammate stops it": ({ flowRuns }, _, { id }) =>
    Object.assign(flowRuns[id], { status: "stopped", needs_you: null, message_effect: null }),
};

const step = fc.record({
  name: fc.constantFrom(...Object.keys(steps), "a request ends", "a request ends", "look"),
  tab: fc.nat(1),
  card: fc.nat(1),
  fate: fc.constantFrom("answered", "lost", "cut", "cut, and offline"),
});

/** The words that a member would find on a fresh page: in the fields that still exist, or handed back. */
async function shownTo(world, member) {
  const drafts = openTab(world.storage, member);
  const unsent = await findUnsent(drafts, world.server, () => {});
  const fields = world.flowRuns
    .filter(({ needs_you }) => needs_you)
    .flatMap((flowRun) => ["wait", "message", "comments"].map((kind) => draftName(kind, flowRun)));
  return wordsIn([fields.map(drafts.get), unsent.map(({ name }) => contentOf(drafts, name).text)]);
}

test("every typed word is sent, kept or handed back, and reaches no other member", async () => {
  const property = fc.asyncProperty(fc.array(step, { maxLength: 60, size: "max" }), async (sequence) => {
    const world = new World();
    for (const { name, tab, card, fate } of sequence) {
      await steps[name](world, world.tabs[tab], world.tabs[tab].seen[card], fate);
      await new Promise(setImmediate);
    }
    for (const member of ["ada", "bob"]) {
      const sent = wordsIn(world.received.filter((request) => request.member === member));
      const found = new Set([...sent, ...(await shownTo(world, member))]);
      expect(found).toEqual(new Set(world.typed.filter((word) => word.startsWith(`<${member}`))));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  ["cut", []],
  ["cut, and offline", []],
  ["lost", ["<ada 0>"]],
])("after a reply that was %s, only text that did not arrive is left", async (fate, left) => {
  const world = new World();
  const [tab] = world.tabs;
  for (const name of ["type an answer", "press an option", "a request ends"])
    steps[name](world, tab, tab.seen[0], fate);
  await new Promise(setImmediate);
  expect(await shownTo(world, "ada")).toEqual(left);
});

test("a message that is sent again after a reload arrives once, and what was typed since stays", async () => {
  const world = new World();
  const names = ["type a message", "send the message", "reload", "send the message", "type a message"];
  for (const name of [...names, "a request ends"])
    steps[name](world, world.tabs[0], world.flowRuns[0], "answered");
  await new Promise(setImmediate);
  expect(wordsIn(world.received)).toEqual(["<ada 0>"]);
  expect(await shownTo(world, "ada")).toEqual(["<ada 1>"]);
});

test("a draft that a full storage refuses lasts as long as its page, in place of the older one", () => {
  const storage = newStorage();
  const drafts = openTab(storage, "ada");
  drafts.set("backlog", "one");
  Object.getPrototypeOf(storage).setItem = () => {
    throw new Error("The quota has been exceeded.");
  };
  drafts.set("backlog", "one two");
  expect([drafts.get("backlog"), drafts.unsaved.size]).toEqual(["one two", 1]);
  drafts.set("backlog", null);
  expect([drafts.get("backlog"), drafts.unsaved.size]).toEqual([null, 0]);
});
