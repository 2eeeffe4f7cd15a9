import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startChat } from "../../../test/chat.ts";
import { users } from "../../../test/chat-group.ts";
import { getMember, newMemberRow } from "../../auth/members.ts";
import { linkUser } from "./setup.ts";

test("a member removed while config.yaml is broken leaves no link and no claim to the next of that name", async () => {
  const chat = await startChat("groupme");
  const id = await chat.open();
  await chat.act(id, "claim", { member_id: "ada" });
  const file = join(chat.app.dataDir, "config.yaml");
  const good = readFileSync(file, "utf8");
  writeFileSync(file, "chat: [");
  const headers = { authorization: `Bearer ${chat.token}` };
  expect((await fetch(`${chat.url}/api/members/ada`, { method: "DELETE", headers })).status).toBe(200);
  writeFileSync(file, good);
  await chat.prisma.user.create({ data: newMemberRow({ id: "another", name: "ada", role: "admin" }) });

  expect((await chat.get(id)).needs_you.owner).toBeNull();
  expect(await chat.say("list", { user: users.ada })).toEqual([]);
  await linkUser(chat.app, await getMember(chat.app, "owner"), "groupme", users.stranger, "another");
  expect(await chat.say("list", { user: users.stranger })).toHaveLength(1);
  expect(await chat.say("list", { user: users.ada })).toEqual([]);
});
