-- CreateTable
CREATE TABLE "Project" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "setup" TEXT,
    "budget" TEXT,
    "demo" BOOLEAN NOT NULL DEFAULT false,
    "removedAt" DATETIME
);

-- CreateTable
CREATE TABLE "FlowCopy" (
    "hash" TEXT NOT NULL PRIMARY KEY,
    "source" TEXT NOT NULL,
    "definition" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "FlowRun" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "projectId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "flowHash" TEXT NOT NULL,
    "args" TEXT NOT NULL,
    "startKey" TEXT,
    "startedBy" TEXT,
    "parentId" INTEGER,
    "parentRunId" INTEGER,
    "rootId" INTEGER,
    "createdAt" DATETIME NOT NULL,
    "version" INTEGER NOT NULL,
    "state" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "lane" TEXT NOT NULL,
    "since" DATETIME NOT NULL,
    "cause" TEXT,
    "ownerId" TEXT,
    "busy" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "HistoryEvent" (
    "flowRunId" INTEGER NOT NULL,
    "seq" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "at" DATETIME NOT NULL,
    "data" TEXT NOT NULL,

    PRIMARY KEY ("flowRunId", "seq")
);

-- CreateTable
CREATE TABLE "LogChunk" (
    "runId" INTEGER NOT NULL,
    "seq" INTEGER NOT NULL,
    "flowRunId" INTEGER NOT NULL,
    "at" DATETIME NOT NULL,
    "data" TEXT NOT NULL,

    PRIMARY KEY ("runId", "seq")
);

-- CreateTable
CREATE TABLE "Counter" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "value" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "ServerValue" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "value" TEXT NOT NULL
);

-- CreateIndex
CREATE UNIQUE INDEX "Project_name_key" ON "Project"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Project_path_key" ON "Project"("path");

-- CreateIndex
CREATE UNIQUE INDEX "FlowRun_startKey_key" ON "FlowRun"("startKey");

-- CreateIndex
CREATE INDEX "FlowRun_lane_since_idx" ON "FlowRun"("lane", "since");

-- CreateIndex
CREATE INDEX "FlowRun_busy_idx" ON "FlowRun"("busy");

-- CreateIndex
CREATE INDEX "FlowRun_flow_id_idx" ON "FlowRun"("flow", "id");

-- CreateIndex
CREATE INDEX "FlowRun_parentRunId_idx" ON "FlowRun"("parentRunId");

-- CreateIndex
CREATE INDEX "LogChunk_flowRunId_idx" ON "LogChunk"("flowRunId");
