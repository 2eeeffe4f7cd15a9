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
ALTER TABLE "AgentSession" ADD COLUMN     "failures" INTEGER,
ADD COLUMN     "totalTokens" DOUBLE PRECISION;

-- AlterTable
ALTER TABLE "ApiToken" ADD COLUMN     "parentId" INTEGER;

-- AlterTable
ALTER TABLE "OutgoingWebhook" ADD COLUMN     "oldSecret" TEXT,
ADD COLUMN     "oldSecretUntil" TIMESTAMP(3);

-- AlterTable
ALTER TABLE "Project" ADD COLUMN     "access" TEXT,
ADD COLUMN     "atOnce" INTEGER,
ADD COLUMN     "earlyDrafts" BOOLEAN,
ADD COLUMN     "preview" TEXT,
ADD COLUMN     "setupEveryTime" BOOLEAN;

-- AlterTable
ALTER TABLE "FlowRun" ADD COLUMN     "dueAt" TIMESTAMP(3),
ADD COLUMN     "held" INTEGER,
ADD COLUMN     "origin" TEXT,
ADD COLUMN     "privateTo" TEXT,
ADD COLUMN     "rank" DOUBLE PRECISION,
ADD COLUMN     "ready" INTEGER;

-- AlterTable
ALTER TABLE "Spend" ADD COLUMN     "estimated" INTEGER;

-- AlterTable
ALTER TABLE "Ledger" ADD COLUMN     "accepted" INTEGER,
ADD COLUMN     "estimated" INTEGER,
ADD COLUMN     "uncounted" INTEGER;

-- AlterTable
ALTER TABLE "Worker" ADD COLUMN     "host" TEXT;

-- AlterTable
ALTER TABLE "Workspace" ADD COLUMN     "allowedLeaks" TEXT,
ADD COLUMN     "builtOn" TEXT,
ADD COLUMN     "checked" TEXT,
ADD COLUMN     "firstHead" TEXT,
ADD COLUMN     "ignoredOutput" TEXT,
ADD COLUMN     "merged" TEXT,
ADD COLUMN     "mergedWork" TEXT,
ADD COLUMN     "merging" TEXT,
ADD COLUMN     "mirror" TEXT,
ADD COLUMN     "pullDueAt" TIMESTAMP(3),
ADD COLUMN     "pullFields" TEXT,
ADD COLUMN     "pullNews" TEXT,
ADD COLUMN     "pullNewsAt" TIMESTAMP(3),
ADD COLUMN     "pullSeen" TEXT,
ADD COLUMN     "pullStatus" TEXT,
ADD COLUMN     "pullWatcher" INTEGER,
ADD COLUMN     "saveProblem" TEXT,
ADD COLUMN     "saved" TEXT,
ADD COLUMN     "savedWork" TEXT,
ADD COLUMN     "setUpFiles" TEXT,
ADD COLUMN     "snapshotDir" TEXT,
ADD COLUMN     "work" TEXT,
ADD COLUMN     "workBase" TEXT;

-- CreateTable
CREATE TABLE "Attachment" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "image" TEXT,
    "size" INTEGER NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "Attachment_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AttachmentUse" (
    "attachmentId" TEXT NOT NULL,
    "flowRunId" INTEGER NOT NULL,

    CONSTRAINT "AttachmentUse_pkey" PRIMARY KEY ("attachmentId","flowRunId")
);

-- CreateTable
CREATE TABLE "RemovedName" (
    "username" TEXT NOT NULL,

    CONSTRAINT "RemovedName_pkey" PRIMARY KEY ("username")
);

-- CreateTable
CREATE TABLE "Prerequisite" (
    "flowRunId" INTEGER NOT NULL,
    "afterId" INTEGER NOT NULL,

    CONSTRAINT "Prerequisite_pkey" PRIMARY KEY ("flowRunId","afterId")
);

-- CreateTable
CREATE TABLE "StepCounts" (
    "flowRunId" INTEGER NOT NULL,
    "page" INTEGER NOT NULL,
    "counts" TEXT NOT NULL,

    CONSTRAINT "StepCounts_pkey" PRIMARY KEY ("flowRunId","page")
);

-- CreateTable
CREATE TABLE "FanOut" (
    "runId" INTEGER NOT NULL,
    "items" TEXT NOT NULL,
    "parallel" INTEGER NOT NULL,

    CONSTRAINT "FanOut_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "ProjectSecret" (
    "projectId" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "setBy" TEXT NOT NULL,
    "setAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "ProjectSecret_pkey" PRIMARY KEY ("projectId","name")
);

-- CreateTable
CREATE TABLE "ProjectRule" (
    "id" SERIAL NOT NULL,
    "projectId" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "madeBy" TEXT NOT NULL,
    "madeAt" TIMESTAMP(3) NOT NULL,
    "uses" INTEGER NOT NULL DEFAULT 0,
    "usedAt" TIMESTAMP(3),

    CONSTRAINT "ProjectRule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Merge" (
    "key" TEXT NOT NULL,
    "flowRunId" INTEGER NOT NULL,
    "workId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "projectId" INTEGER NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "cards" INTEGER NOT NULL,
    "waitingMs" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Merge_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "LastLook" (
    "userId" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "spent" TEXT NOT NULL,
    "awayAt" TIMESTAMP(3) NOT NULL,
    "absence" TEXT,

    CONSTRAINT "LastLook_pkey" PRIMARY KEY ("userId")
);

-- CreateTable
CREATE TABLE "DaySpend" (
    "day" TEXT NOT NULL,
    "projectId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "usd" DOUBLE PRECISION NOT NULL,
    "unpriced" INTEGER NOT NULL,
    "estimated" INTEGER NOT NULL,
    "tokens" DOUBLE PRECISION NOT NULL,
    "ms" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "DaySpend_pkey" PRIMARY KEY ("day","projectId","flow")
);

-- CreateTable
CREATE TABLE "FlowRunSpend" (
    "flowRunId" INTEGER NOT NULL,
    "projectId" INTEGER NOT NULL,
    "day" TEXT NOT NULL,
    "lastDay" TEXT,
    "usd" DOUBLE PRECISION NOT NULL,
    "tokens" DOUBLE PRECISION NOT NULL,
    "ms" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "FlowRunSpend_pkey" PRIMARY KEY ("flowRunId")
);

-- CreateTable
CREATE TABLE "TerminalSession" (
    "id" SERIAL NOT NULL,
    "key" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "until" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "TerminalSession_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TerminalPoll" (
    "flowRunId" INTEGER NOT NULL,
    "requestId" TEXT NOT NULL,
    "until" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "TerminalPoll_pkey" PRIMARY KEY ("flowRunId","requestId")
);

-- CreateTable
CREATE TABLE "MergeTurn" (
    "id" SERIAL NOT NULL,
    "flowRunId" INTEGER NOT NULL,
    "base" TEXT,
    "holds" TEXT,
    "afterId" INTEGER,

    CONSTRAINT "MergeTurn_pkey" PRIMARY KEY ("id")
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

-- Jobs now have a type. Those that were queued are found again from their flow runs
DO $$ BEGIN IF to_regclass('pgboss.job') IS NOT NULL THEN DELETE FROM pgboss.job; END IF; END $$;
UPDATE "Worker" SET "settled" = false;

-- A child's place among its siblings, which its start key used to tell
UPDATE "FlowRun" SET "origin" = '{"type":"child","index":' || split_part("startKey", ':', 3)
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
