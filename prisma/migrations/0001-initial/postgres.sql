-- CreateTable
CREATE TABLE "Project" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "setup" TEXT,
    "budget" TEXT,
    "demo" BOOLEAN NOT NULL DEFAULT false,
    "removedAt" TIMESTAMP(3),

    CONSTRAINT "Project_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "FlowCopy" (
    "hash" TEXT NOT NULL,
    "source" TEXT NOT NULL,
    "definition" TEXT NOT NULL,

    CONSTRAINT "FlowCopy_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "FlowRun" (
    "id" SERIAL NOT NULL,
    "projectId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "flowHash" TEXT NOT NULL,
    "args" TEXT NOT NULL,
    "startKey" TEXT,
    "startedBy" TEXT,
    "parentId" INTEGER,
    "parentRunId" INTEGER,
    "rootId" INTEGER,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "version" INTEGER NOT NULL,
    "state" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "lane" TEXT NOT NULL,
    "since" TIMESTAMP(3) NOT NULL,
    "cause" TEXT,
    "ownerId" TEXT,
    "busy" INTEGER NOT NULL,

    CONSTRAINT "FlowRun_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "HistoryEvent" (
    "flowRunId" INTEGER NOT NULL,
    "seq" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "data" TEXT NOT NULL,

    CONSTRAINT "HistoryEvent_pkey" PRIMARY KEY ("flowRunId","seq")
);

-- CreateTable
CREATE TABLE "LogChunk" (
    "runId" INTEGER NOT NULL,
    "seq" INTEGER NOT NULL,
    "flowRunId" INTEGER NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "data" TEXT NOT NULL,

    CONSTRAINT "LogChunk_pkey" PRIMARY KEY ("runId","seq")
);

-- CreateTable
CREATE TABLE "Counter" (
    "name" TEXT NOT NULL,
    "value" INTEGER NOT NULL,

    CONSTRAINT "Counter_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "ServerValue" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "ServerValue_pkey" PRIMARY KEY ("key")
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
