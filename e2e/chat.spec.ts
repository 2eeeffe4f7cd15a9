import { callBack, startGroup } from "../test/chat-group.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

// A phone's checks are the stricter. pages.spec.ts looks at both widths.
test.use(phone);

test("an admin sets up a group, links someone who wrote there, and the bot answers them", async ({
  page,
  serve,
}) => {
  const [group, slack] = [await startGroup("groupme"), await startGroup("slack")];
  const server = await serve({ settings: { chat: { slack: { ...slack.config, channel: "C999" } } } });
  const dialog = page.getByRole("dialog");
  const card = page.getByRole("region", { name: "GroupMe" });
  async function look(name) {
    await expectAccessible(page);
    await screenshot(page, name);
  }
  await page.goto(`${server.url}/settings/chat`);
  await page.getByRole("button", { name: "Send a test" }).click();
  await expect(page.getByText("channel_not_found")).toBeVisible();

  await card.getByRole("button", { name: "Set up GroupMe" }).click();
  await dialog.getByLabel("Bot id").fill("bot-1");
  await dialog.getByLabel("Group id").fill("500");
  await dialog.getByLabel("API address").fill(group.config.api_url);
  await look("chat-setup");
  await dialog.getByRole("button", { name: "Save" }).click();
  const secret = (await dialog.getByText("/api/chat/groupme/").innerText()).split("/").at(-1);
  await dialog.getByRole("button", { name: "Done" }).click();

  await callBack(server.url, group.message("hello", { secret }));
  const link = card.getByRole("button", { name: "Link User 101", exact: true });
  await expect(link).toBeVisible();
  await look("chat");
  await link.click();
  await dialog.getByLabel("Member").selectOption("owner");
  await screenshot(page, "chat-link");
  await dialog.getByRole("button", { name: "Link" }).click();
  await expect(card.getByRole("button", { name: "Unlink User 101" })).toBeVisible();
  await callBack(server.url, group.message("list", { secret }));
  await expect.poll(() => group.messages[0]?.text).toContain("Nothing needs you");

  await page.getByRole("button", { name: "Edit Slack" }).click();
  await expect(dialog.getByLabel("Bot token")).toHaveValue("");
  await screenshot(page, "chat-edit");
  await dialog.getByRole("button", { name: "Remove" }).click();
  await page.getByRole("dialog", { name: "Remove Slack?" }).getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("button", { name: "Set up Slack" })).toBeVisible();
  group.close();
  slack.close();
});
