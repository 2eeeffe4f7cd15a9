-- DropIndex
DROP INDEX "FlowRun_lane_since_id_idx";

-- DropIndex
DROP INDEX "FlowRun_projectId_lane_since_idx";

-- DropIndex
DROP INDEX "FlowRun_flow_lane_since_idx";

-- DropIndex
DROP INDEX "FlowRun_cause_lane_since_idx";

-- DropIndex
DROP INDEX "FlowRun_ownerId_lane_since_idx";

-- DropIndex
DROP INDEX "FlowRun_flow_projectId_lane_since_id_idx";

-- AlterTable
ALTER TABLE "AgentSession" ADD COLUMN "failures" INTEGER;
ALTER TABLE "AgentSession" ADD COLUMN "totalTokens" REAL;

-- AlterTable
ALTER TABLE "ApiToken" ADD COLUMN "parentId" INTEGER;

-- AlterTable
ALTER TABLE "OutgoingWebhook" ADD COLUMN "oldSecret" TEXT;
ALTER TABLE "OutgoingWebhook" ADD COLUMN "oldSecretUntil" DATETIME;

-- AlterTable
ALTER TABLE "Project" ADD COLUMN "access" TEXT;
ALTER TABLE "Project" ADD COLUMN "atOnce" INTEGER;
ALTER TABLE "Project" ADD COLUMN "earlyDrafts" BOOLEAN;
ALTER TABLE "Project" ADD COLUMN "preview" TEXT;
ALTER TABLE "Project" ADD COLUMN "setupEveryTime" BOOLEAN;

-- AlterTable
ALTER TABLE "FlowRun" ADD COLUMN "dueAt" DATETIME;
ALTER TABLE "FlowRun" ADD COLUMN "held" INTEGER;
ALTER TABLE "FlowRun" ADD COLUMN "origin" TEXT;
ALTER TABLE "FlowRun" ADD COLUMN "privateTo" TEXT;
ALTER TABLE "FlowRun" ADD COLUMN "rank" REAL;
ALTER TABLE "FlowRun" ADD COLUMN "ready" INTEGER;

-- AlterTable
ALTER TABLE "Spend" ADD COLUMN "estimated" INTEGER;

-- AlterTable
ALTER TABLE "Ledger" ADD COLUMN "accepted" INTEGER;
ALTER TABLE "Ledger" ADD COLUMN "estimated" INTEGER;
ALTER TABLE "Ledger" ADD COLUMN "uncounted" INTEGER;

-- AlterTable
ALTER TABLE "Worker" ADD COLUMN "host" TEXT;

-- AlterTable
ALTER TABLE "Workspace" ADD COLUMN "allowedLeaks" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "builtOn" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "checked" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "firstHead" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "ignoredOutput" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "merged" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "mergedWork" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "merging" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "mirror" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "pullDueAt" DATETIME;
ALTER TABLE "Workspace" ADD COLUMN "pullFields" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "pullNews" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "pullNewsAt" DATETIME;
ALTER TABLE "Workspace" ADD COLUMN "pullSeen" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "pullStatus" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "pullWatcher" INTEGER;
ALTER TABLE "Workspace" ADD COLUMN "saveProblem" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "saved" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "savedWork" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "setUpFiles" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "snapshotDir" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "work" TEXT;
ALTER TABLE "Workspace" ADD COLUMN "workBase" TEXT;

-- CreateTable
CREATE TABLE "Attachment" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "image" TEXT,
    "size" INTEGER NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "bytes" BLOB NOT NULL
);

-- CreateTable
CREATE TABLE "AttachmentUse" (
    "attachmentId" TEXT NOT NULL,
    "flowRunId" INTEGER NOT NULL,

    PRIMARY KEY ("attachmentId", "flowRunId")
);

-- CreateTable
CREATE TABLE "RemovedName" (
    "username" TEXT NOT NULL PRIMARY KEY
);

-- CreateTable
CREATE TABLE "Prerequisite" (
    "flowRunId" INTEGER NOT NULL,
    "afterId" INTEGER NOT NULL,

    PRIMARY KEY ("flowRunId", "afterId")
);

-- CreateTable
CREATE TABLE "StepCounts" (
    "flowRunId" INTEGER NOT NULL,
    "page" INTEGER NOT NULL,
    "counts" TEXT NOT NULL,

    PRIMARY KEY ("flowRunId", "page")
);

-- CreateTable
CREATE TABLE "FanOut" (
    "runId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "items" TEXT NOT NULL,
    "parallel" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "ProjectSecret" (
    "projectId" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "setBy" TEXT NOT NULL,
    "setAt" DATETIME NOT NULL,

    PRIMARY KEY ("projectId", "name")
);

-- CreateTable
CREATE TABLE "ProjectRule" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "projectId" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "madeBy" TEXT NOT NULL,
    "madeAt" DATETIME NOT NULL,
    "uses" INTEGER NOT NULL DEFAULT 0,
    "usedAt" DATETIME
);

-- CreateTable
CREATE TABLE "Merge" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "flowRunId" INTEGER NOT NULL,
    "workId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "projectId" INTEGER NOT NULL,
    "at" DATETIME NOT NULL,
    "cards" INTEGER NOT NULL,
    "waitingMs" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "LastLook" (
    "userId" TEXT NOT NULL PRIMARY KEY,
    "at" DATETIME NOT NULL,
    "spent" TEXT NOT NULL,
    "awayAt" DATETIME NOT NULL,
    "absence" TEXT
);

-- CreateTable
CREATE TABLE "DaySpend" (
    "day" TEXT NOT NULL,
    "projectId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "usd" REAL NOT NULL,
    "unpriced" INTEGER NOT NULL,
    "estimated" INTEGER NOT NULL,
    "tokens" REAL NOT NULL,
    "ms" REAL NOT NULL,

    PRIMARY KEY ("day", "projectId", "flow")
);

-- CreateTable
CREATE TABLE "FlowRunSpend" (
    "flowRunId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "projectId" INTEGER NOT NULL,
    "day" TEXT NOT NULL,
    "lastDay" TEXT,
    "usd" REAL NOT NULL,
    "tokens" REAL NOT NULL,
    "ms" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "TerminalSession" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "key" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "until" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "TerminalPoll" (
    "flowRunId" INTEGER NOT NULL,
    "requestId" TEXT NOT NULL,
    "until" DATETIME NOT NULL,

    PRIMARY KEY ("flowRunId", "requestId")
);

-- CreateTable
CREATE TABLE "MergeTurn" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "flowRunId" INTEGER NOT NULL,
    "base" TEXT,
    "holds" TEXT,
    "afterId" INTEGER
);

-- CreateIndex
CREATE UNIQUE INDEX "ProjectRule_projectId_kind_value_key" ON "ProjectRule"("projectId", "kind", "value");

-- CreateIndex
CREATE INDEX "Merge_at_idx" ON "Merge"("at");

-- CreateIndex
CREATE INDEX "Merge_projectId_flow_at_idx" ON "Merge"("projectId", "flow", "at");

-- CreateIndex
CREATE INDEX "Merge_workId_idx" ON "Merge"("workId");

-- CreateIndex
CREATE INDEX "FlowRunSpend_day_usd_tokens_ms_idx" ON "FlowRunSpend"("day", "usd", "tokens", "ms");

-- CreateIndex
CREATE INDEX "FlowRunSpend_day_tokens_ms_idx" ON "FlowRunSpend"("day", "tokens", "ms");

-- CreateIndex
CREATE INDEX "FlowRunSpend_day_ms_idx" ON "FlowRunSpend"("day", "ms");

-- CreateIndex
CREATE INDEX "FlowRunSpend_lastDay_idx" ON "FlowRunSpend"("lastDay");

-- CreateIndex
CREATE UNIQUE INDEX "TerminalSession_key_key" ON "TerminalSession"("key");

-- CreateIndex
CREATE INDEX "TerminalSession_memberId_idx" ON "TerminalSession"("memberId");

-- CreateIndex
CREATE UNIQUE INDEX "MergeTurn_flowRunId_key" ON "MergeTurn"("flowRunId");

-- CreateIndex
CREATE UNIQUE INDEX "MergeTurn_holds_key" ON "MergeTurn"("holds");

-- CreateIndex
CREATE INDEX "FlowRun_lane_since_id_privateTo_idx" ON "FlowRun"("lane", "since", "id", "privateTo");

-- CreateIndex
CREATE INDEX "FlowRun_projectId_lane_since_id_privateTo_idx" ON "FlowRun"("projectId", "lane", "since", "id", "privateTo");

-- CreateIndex
CREATE INDEX "FlowRun_flow_lane_since_id_privateTo_idx" ON "FlowRun"("flow", "lane", "since", "id", "privateTo");

-- CreateIndex
CREATE INDEX "FlowRun_cause_lane_since_id_privateTo_idx" ON "FlowRun"("cause", "lane", "since", "id", "privateTo");

-- CreateIndex
CREATE INDEX "FlowRun_ownerId_lane_since_id_privateTo_idx" ON "FlowRun"("ownerId", "lane", "since", "id", "privateTo");

-- CreateIndex
CREATE INDEX "FlowRun_dueAt_idx" ON "FlowRun"("dueAt");

-- CreateIndex
CREATE INDEX "FlowRun_flow_projectId_lane_since_id_privateTo_idx" ON "FlowRun"("flow", "projectId", "lane", "since", "id", "privateTo");

-- CreateIndex
CREATE INDEX "Workspace_pullDueAt_idx" ON "Workspace"("pullDueAt");

UPDATE "ChatConfirmation" SET "plan" = replace("plan", '"deed":', '"input":');

-- A child's place among its siblings, which its start key used to tell
UPDATE "FlowRun" SET "origin" = '{"type":"child","index":' || substr("startKey", 7 + instr(substr("startKey", 7), ':'))
  || CASE WHEN "flow" LIKE '% (trial)%' THEN ',"trial":true}' ELSE '}' END
WHERE "parentId" IS NOT NULL;

-- What a flow run is, which its name used to tell
UPDATE "FlowRun" SET "origin" = '{"type":"save"}' WHERE "flow" = 'save flow';
UPDATE "FlowRun" SET "origin" = '{"type":"trial"}' WHERE "parentId" IS NULL AND "flow" LIKE '% (trial)%';

UPDATE "Schedule" SET "paused" = TRUE, "nextAt" = NULL
WHERE "projectId" IN (SELECT "id" FROM "Project" WHERE "removedAt" IS NOT NULL);
UPDATE "IncomingWebhook" SET "paused" = TRUE
WHERE "projectId" IN (SELECT "id" FROM "Project" WHERE "removedAt" IS NOT NULL);

-- The sums that are now kept as spending is booked
INSERT INTO "DaySpend" ("day", "projectId", "flow", "usd", "unpriced", "estimated", "tokens", "ms")
SELECT "day", "projectId", "flow", SUM("usd"), SUM("unpriced"), 0, SUM("tokens"), SUM("ms") FROM "Spend" GROUP BY 1, 2, 3;
INSERT INTO "FlowRunSpend" ("flowRunId", "projectId", "day", "lastDay", "usd", "tokens", "ms")
SELECT "flowRunId", MAX("projectId"), MIN("day"), NULLIF(MAX("day"), MIN("day")), SUM("usd"), SUM("tokens"), SUM("ms")
FROM "Spend" WHERE "flowRunId" <> 0 GROUP BY 1;
INSERT INTO "Ledger" ("key", "usd", "unpriced", "uncounted", "tokens", "ms")
SELECT 'total:' || "projectId", SUM("usd"), SUM("unpriced"), SUM("unpriced"), SUM("tokens"), SUM("ms") FROM "Spend" GROUP BY "projectId";
