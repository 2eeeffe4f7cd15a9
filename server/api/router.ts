import { accountRouter } from "./routers/account.ts";
import { agentsRouter } from "./routers/agents.ts";
import { auditRouter } from "./routers/audit.ts";
import { awayRouter } from "./routers/away.ts";
import { backlogRouter } from "./routers/backlog.ts";
import { boardRouter } from "./routers/board.ts";
import { chatRouter } from "./routers/chat.ts";
import { deliveriesRouter } from "./routers/deliveries.ts";
import { diskRouter } from "./routers/disk.ts";
import { flowRunsRouter } from "./routers/flow-runs.ts";
import { flowsRouter } from "./routers/flows.ts";
import { incomingWebhooksRouter } from "./routers/incoming-webhooks.ts";
import { insightsRouter } from "./routers/insights.ts";
import { inspectRouter } from "./routers/inspect.ts";
import { messagesRouter } from "./routers/messages.ts";
import { outgoingWebhooksRouter } from "./routers/outgoing-webhooks.ts";
import { previewsRouter } from "./routers/previews.ts";
import { projectsRouter } from "./routers/projects.ts";
import { pushRouter } from "./routers/push.ts";
import { replayRouter } from "./routers/replay.ts";
import { rulesRouter } from "./routers/rules.ts";
import { schedulesRouter } from "./routers/schedules.ts";
import { secretsRouter } from "./routers/secrets.ts";
import { setupRouter } from "./routers/setup.ts";
import { teamRouter } from "./routers/team.ts";
import { terminalRouter } from "./routers/terminal.ts";
import { tokensRouter } from "./routers/tokens.ts";
import { usageRouter } from "./routers/usage.ts";
import { waitsRouter } from "./routers/waits.ts";
import { workersRouter } from "./routers/workers.ts";
import { workspacesRouter } from "./routers/workspaces.ts";
import { router } from "./trpc.ts";

export const appRouter = router({
  account: accountRouter,
  agents: agentsRouter,
  audit: auditRouter,
  away: awayRouter,
  backlog: backlogRouter,
  board: boardRouter,
  chat: chatRouter,
  deliveries: deliveriesRouter,
  disk: diskRouter,
  flowRuns: flowRunsRouter,
  flows: flowsRouter,
  inspect: inspectRouter,
  insights: insightsRouter,
  incomingWebhooks: incomingWebhooksRouter,
  outgoingWebhooks: outgoingWebhooksRouter,
  projects: projectsRouter,
  replay: replayRouter,
  push: pushRouter,
  rules: rulesRouter,
  schedules: schedulesRouter,
  secrets: secretsRouter,
  setup: setupRouter,
  team: teamRouter,
  terminal: terminalRouter,
  tokens: tokensRouter,
  usage: usageRouter,
  waits: waitsRouter,
  messages: messagesRouter,
  previews: previewsRouter,
  workers: workersRouter,
  workspaces: workspacesRouter,
});

export type AppRouter = typeof appRouter;
