import { expect, onTestFinished, test } from "vitest";
import { callBack, startGroup, users } from "../../../test/chat-group.ts";
import { startTeam } from "../../../test/team.ts";
import { updateSettings } from "../../settings/read-settings.ts";

async function start(service, setUp = true) {
  const group = await startGroup(service);
  onTestFinished(group.close);
  const team = await startTeam({ settings: setUp ? { chat: { [service]: group.config } } : {} });
  const listed = async () => (await team.owner.query("chat.list")).items.find(({ name }) => name === service);
  return {
    ...team,
    group,
    listed,
    call: (name, input = {}) => team.owner.mutate(`chat.${name}`, { service, ...input }),
  };
}

test("an admin sets up a service and links whoever has written, and no secret is read back", async () => {
  const { owner, url, group, listed, call, join } = await start("groupme", false);
  const { api_url } = group.config;
  await expect(call("save", { values: { api_url, group_id: "500" } })).rejects.toThrow("Give bot_id.");
  const { secret_url } = await call("save", { values: { api_url, group_id: " 500 ", bot_id: "bot-1" } });
  const secret = secret_url.split("/").at(-1);
  await call("test");
  expect(group.messages).toHaveLength(1);

  await callBack(url, group.message("list", { secret, user: "007" }));
  expect((await listed()).unlinked).toMatchObject([{ user_id: "007", name: "User 007" }]);
  await call("link", { user_id: "007", member_id: "owner" });
  expect(await call("save", { values: { bot_id: "", group_id: "500" } })).toEqual({ secret_url: null });
  await callBack(url, group.message("list", { secret, user: "007" }));
  await expect.poll(() => group.messages).toHaveLength(2);
  expect(await listed()).toMatchObject({
    unlinked: [],
    linked: [{ user_id: "007", member: "owner", role: "admin" }],
  });

  await expect(call("save", { values: { api_url: `${api_url}/other` } })).rejects.toThrow(
    "needs the secrets again",
  );
  await call("save", { values: {}, new_secret: true });
  expect((await callBack(url, group.message("list", { secret }))).status).toBe(401);

  const audit = (await owner.get("/api/audit.csv")).body;
  expect(audit).toMatch(/chat_set_up.*chat_user_linked|chat_user_linked.*chat_set_up/s);
  expect(audit + JSON.stringify(await listed())).not.toMatch(new RegExp(`bot-1|${secret}`));
  const ada = await join("Ada", "member");
  await expect(ada.query("chat.list")).rejects.toMatchObject({ refusal: "forbidden" });
  await call("remove");
  expect((await listed()).values).toBeNull();
});

test("a removed member's chat user does not become the next member of that name", async () => {
  const { owner, join, listed } = await start("slack");
  await owner.mutate("team.remove", { id: (await join("ada", "member")).id });
  expect((await listed()).linked.map(({ user_id }) => user_id)).toEqual([users.owner, users.vic]);
});

test("a test message that the service refuses says why", async () => {
  const { call } = await start("slack");
  await call("save", { values: { channel: "C999" } });
  await expect(call("test")).rejects.toThrow("channel_not_found");
});

test("Telegram is told the callback and its secret, and the usual slips are named", async () => {
  const { call, group, app } = await start("telegram");
  await expect(call("register")).rejects.toThrow("Set public_url");
  updateSettings(app.dataDir, ["public_url"], "https://board.example.com");
  await call("register");
  expect(group.calls.at(-1)).toMatchObject({
    path: "/bot42:token/setWebhook",
    body: { url: "https://board.example.com/api/chat/telegram", secret_token: "telegram-secret" },
  });
  await call("save", { values: { chat_id: "-1" } });
  await expect(call("test")).rejects.toThrow("Check the chat id");
});

test.each([
  ["slack", "invalid_auth"],
  ["telegram", "does not know this bot token"],
])("a token that %s refuses is shown as failing", async (service, cause) => {
  const { call, listed } = await start(service);
  expect((await listed()).problem).toBeNull();
  await call("save", { values: { bot_token: "42:wrong" } });
  expect((await listed()).problem).toContain(cause);
});

test("a service whose last message was refused is shown as failing", async () => {
  const { call, listed, url, group } = await start("groupme");
  await call("save", { values: { bot_id: "wrong" } });
  await callBack(url, group.message("help"));
  await expect.poll(async () => (await listed()).problem).toContain("404");
});
