import { expect, onTestFinished } from "vitest";
import { newMemberRow } from "../server/auth/members.ts";
import { callBack, startGroup } from "./chat-group.ts";
import type { ServiceName } from "./chat-services.ts";
import { startServer } from "./server.ts";

export const gate = { steps: { review: { ask: "Ship it?", options: ["ship", "rework"] } } };

export const proposes = (fields: object) => ({
  when: "You are the Proposer",
  do: [{ report: { proposal: "The tests pass.", ...fields } }],
});

/** A server with one group, whose users are `owner`, the member Ada, the viewer Vic and a stranger. */
export async function startChat(service: ServiceName, { settings = {}, chat = {}, ...options } = {}) {
  const group = await startGroup(service);
  onTestFinished(group.close);
  const server = await startServer({
    flows: { gate },
    ...options,
    settings: { ...settings, chat: { [service]: group.config, ...chat } },
  });
  const { prisma } = server.app.db;
  await prisma.user.create({ data: newMemberRow({ id: "ada", name: "Ada", role: "member" }) });
  await prisma.user.create({ data: newMemberRow({ id: "vic", name: "Vic", role: "viewer" }) });

  /** Waits until every message has been handled and all that followed has been posted. */
  async function quiet() {
    const open = async () =>
      (await prisma.chatMessage.count({ where: { dueAt: { not: null } } })) +
      (await prisma.delivery.count({ where: { status: "pending" } }));
    await expect.poll(open).toBe(0);
  }

  /** Gives the bot's replies to these callbacks, less the waits that it posted meanwhile. */
  async function repliesTo(...callbacks) {
    const replies = () => prisma.delivery.findMany({ where: { type: "reply" }, orderBy: { id: "asc" } });
    const before = (await replies()).length;
    const results = await Promise.all(callbacks.map((callback) => callBack(server.url, callback)));
    expect(results.map(({ status }) => status)).toEqual(callbacks.map(() => 200));
    await quiet();
    const texts = (await replies()).slice(before).map(({ message }) => JSON.parse(message).post.text);
    for (const text of texts) expect(group.messages.some((shown) => shown.text.startsWith(text))).toBe(true);
    return texts;
  }

  return {
    ...server,
    group,
    prisma,
    quiet,
    repliesTo,
    say: (text: string, more = {}) => repliesTo(group.message(text, more)),
    /** Starts a flow run, and waits until its wait has been posted. */
    async open(flow = "gate", args?: object, fields = {}) {
      const id = await server.start(flow, args);
      await server.waitAt(id, fields);
      await quiet();
      return id;
    },
  };
}
