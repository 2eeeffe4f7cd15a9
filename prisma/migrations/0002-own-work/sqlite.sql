-- AlterTable
ALTER TABLE "AgentSession" ADD COLUMN "failures" INTEGER;
ALTER TABLE "AgentSession" ADD COLUMN "totalTokens" REAL;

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
ALTER TABLE "FlowRun" ADD COLUMN "rank" REAL;
ALTER TABLE "FlowRun" ADD COLUMN "ready" INTEGER;

-- AlterTable
ALTER TABLE "Spend" ADD COLUMN "estimated" INTEGER;

-- AlterTable
ALTER TABLE "Ledger" ADD COLUMN "accepted" INTEGER;
ALTER TABLE "Ledger" ADD COLUMN "estimated" INTEGER;
ALTER TABLE "Ledger" ADD COLUMN "uncounted" INTEGER;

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
CREATE UNIQUE INDEX "MergeTurn_flowRunId_key" ON "MergeTurn"("flowRunId");

-- CreateIndex
CREATE UNIQUE INDEX "MergeTurn_holds_key" ON "MergeTurn"("holds");

-- CreateIndex
CREATE INDEX "FlowRun_dueAt_idx" ON "FlowRun"("dueAt");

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
