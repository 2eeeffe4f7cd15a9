import type { ChatService } from "./chat";

type Guide = {
  about: string;
  /** What to do at the service, to get the values. */
  before: string[];
  fields: { key: string; label: string; secret?: boolean; placeholder: string }[];
  /** What is left once they are saved. */
  after: string;
  /** Where a user's id is found, for someone who has not written yet. */
  userIdHint: string;
  manifest?(callbackUrl: string): object;
};

export const guides: Record<ChatService["name"], Guide> = {
  groupme: {
    about: "Posts cards, and takes typed commands. It has no buttons.",
    before: [
      "At dev.groupme.com/bots, create a bot in your group. Leave its callback URL empty for now.",
      "Enter its two ids here. Saving gives you the callback URL.",
    ],
    fields: [
      { key: "bot_id", label: "Bot id", secret: true, placeholder: "" },
      { key: "group_id", label: "Group id", placeholder: "12345678" },
    ],
    after: "At dev.groupme.com/bots, edit the bot and paste this as its callback URL.",
    userIdHint: "GroupMe does not show ids. Someone who writes in the group is offered here.",
  },
  slack: {
    about: "Posts cards with buttons, keeps them up to date, and takes typed commands.",
    before: [
      "At api.slack.com/apps, create an app from the manifest below, and install it.",
      "Invite the app to your channel. The channel's id is at the foot of its details.",
      "The token is under OAuth & Permissions, and the secret under Basic Information.",
    ],
    fields: [
      { key: "bot_token", label: "Bot token", secret: true, placeholder: "xoxb-…" },
      { key: "signing_secret", label: "Signing secret", secret: true, placeholder: "" },
      { key: "channel", label: "Channel id", placeholder: "C0123456789" },
    ],
    after: "Under the app's Event Subscriptions, have Slack verify this address.",
    userIdHint: "In their Slack profile, choose Copy member ID.",
    manifest: (url) => ({
      display_information: { name: "Needs You" },
      features: {
        bot_user: { display_name: "Needs You" },
        slash_commands: [
          { command: "/flow", url, description: "Start a flow", usage_hint: "NAME key=value" },
        ],
      },
      oauth_config: { scopes: { bot: ["chat:write", "channels:history", "groups:history", "commands"] } },
      settings: {
        event_subscriptions: { request_url: url, bot_events: ["message.channels", "message.groups"] },
        interactivity: { is_enabled: true, request_url: url },
      },
    }),
  },
  telegram: {
    about: "Posts cards with buttons, keeps them up to date, and takes typed commands.",
    before: [
      "Send /newbot to @BotFather for a token. Then turn /setprivacy off, so that the bot sees a plain “yes”.",
      "Add the bot to your group. At web.telegram.org/a, the group's id is the number after the # in the address.",
    ],
    fields: [
      { key: "bot_token", label: "Bot token", secret: true, placeholder: "123456:ABC…" },
      { key: "chat_id", label: "Chat id", placeholder: "-1001234567890" },
    ],
    after: "Register this address, so that Telegram sends the group's messages to it.",
    userIdHint: "Telegram's numeric id, not the @name. Someone who writes in the group is offered here.",
  },
};
