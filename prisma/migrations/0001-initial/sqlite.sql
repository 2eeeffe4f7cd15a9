-- CreateTable
CREATE TABLE "AgentSession" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "flowRunId" INTEGER NOT NULL,
    "agent" TEXT NOT NULL,
    "ownRunId" INTEGER NOT NULL,
    "sessionId" TEXT NOT NULL,
    "lastRunId" INTEGER NOT NULL,
    "snapshot" TEXT,
    "applied" TEXT NOT NULL DEFAULT '{}',
    "totalUsd" REAL NOT NULL DEFAULT 0
);

-- CreateTable
CREATE TABLE "User" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL,
    "username" TEXT NOT NULL,
    "displayUsername" TEXT,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "role" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "token" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "expiresAt" DATETIME NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Account" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "accountId" TEXT NOT NULL,
    "providerId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "password" TEXT,
    "accessToken" TEXT,
    "refreshToken" TEXT,
    "idToken" TEXT,
    "accessTokenExpiresAt" DATETIME,
    "refreshTokenExpiresAt" DATETIME,
    "scope" TEXT,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    CONSTRAINT "Account_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Verification" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" DATETIME NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "ApiToken" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "hash" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "expiresAt" DATETIME,
    CONSTRAINT "ApiToken_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Link" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "hash" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "role" TEXT,
    "createdAt" DATETIME NOT NULL,
    "expiresAt" DATETIME NOT NULL,
    CONSTRAINT "Link_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "at" DATETIME NOT NULL,
    "actorId" TEXT,
    "actorName" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "flowRunId" INTEGER,
    "detail" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Delivery" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "channel" TEXT NOT NULL,
    "destination" TEXT NOT NULL,
    "label" TEXT NOT NULL,
    "thread" TEXT,
    "type" TEXT NOT NULL,
    "flowRunId" INTEGER,
    "message" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "claimed" BOOLEAN NOT NULL DEFAULT false,
    "dueAt" DATETIME NOT NULL,
    "heldUntil" DATETIME,
    "error" TEXT,
    "createdAt" DATETIME NOT NULL,
    "endedAt" DATETIME
);

-- CreateTable
CREATE TABLE "DeliveryReference" (
    "channel" TEXT NOT NULL,
    "destination" TEXT NOT NULL,
    "waitId" INTEGER NOT NULL,
    "value" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,

    PRIMARY KEY ("channel", "destination", "waitId")
);

-- CreateTable
CREATE TABLE "PushDevice" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "endpoint" TEXT NOT NULL,
    "p256dh" TEXT NOT NULL,
    "auth" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "sessionId" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "burstAt" DATETIME,
    "burstCount" INTEGER NOT NULL DEFAULT 0,
    "summaryAt" DATETIME
);

-- CreateTable
CREATE TABLE "OutgoingWebhook" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "secret" TEXT NOT NULL,
    "events" TEXT NOT NULL,
    "paused" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "IncomingWebhook" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" TEXT NOT NULL,
    "scheme" TEXT NOT NULL,
    "secret" TEXT NOT NULL,
    "projectId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "args" TEXT NOT NULL,
    "condition" TEXT,
    "paused" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" DATETIME NOT NULL,
    "last" TEXT
);

-- CreateTable
CREATE TABLE "Schedule" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" TEXT NOT NULL,
    "cron" TEXT NOT NULL,
    "timeZone" TEXT NOT NULL,
    "projectId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "args" TEXT NOT NULL,
    "overlap" BOOLEAN NOT NULL,
    "nextAt" DATETIME,
    "paused" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" DATETIME NOT NULL,
    "lastFlowRunId" INTEGER,
    "last" TEXT
);

-- CreateTable
CREATE TABLE "ChatMessage" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "service" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "body" TEXT,
    "receivedAt" DATETIME NOT NULL,
    "dueAt" DATETIME,
    "attempts" INTEGER NOT NULL DEFAULT 0
);

-- CreateTable
CREATE TABLE "ChatConfirmation" (
    "service" TEXT NOT NULL PRIMARY KEY,
    "id" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "memberId" TEXT NOT NULL,
    "plan" TEXT NOT NULL,
    "askedAt" DATETIME NOT NULL,
    "requestedAt" REAL,
    "afterMessage" INTEGER NOT NULL,
    "confirmedBy" INTEGER,
    "replaced" TEXT
);

-- CreateTable
CREATE TABLE "ChatUser" (
    "service" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "name" TEXT,
    "seenAt" DATETIME NOT NULL,

    PRIMARY KEY ("service", "userId")
);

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
    "ancestors" TEXT NOT NULL,
    "isolated" BOOLEAN NOT NULL,
    "about" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "version" INTEGER NOT NULL,
    "state" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "lane" TEXT NOT NULL,
    "since" DATETIME NOT NULL,
    "cause" TEXT,
    "ownerId" TEXT,
    "question" TEXT,
    "busy" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "SearchWord" (
    "key" TEXT NOT NULL,
    "flowRunId" INTEGER NOT NULL,

    PRIMARY KEY ("key", "flowRunId")
);

-- CreateTable
CREATE TABLE "HistoryEvent" (
    "flowRunId" INTEGER NOT NULL,
    "seq" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "at" DATETIME NOT NULL,
    "brief" TEXT,
    "data" TEXT NOT NULL,

    PRIMARY KEY ("flowRunId", "seq")
);

-- CreateTable
CREATE TABLE "LogChunk" (
    "runId" INTEGER NOT NULL,
    "seq" INTEGER NOT NULL,
    "flowRunId" INTEGER NOT NULL,
    "at" DATETIME NOT NULL,
    "plan" TEXT,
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

-- CreateTable
CREATE TABLE "Spend" (
    "runId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "flowRunId" INTEGER NOT NULL,
    "projectId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "day" TEXT NOT NULL,
    "usd" REAL NOT NULL,
    "unpriced" INTEGER NOT NULL,
    "tokens" REAL NOT NULL,
    "ms" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Ledger" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "usd" REAL NOT NULL DEFAULT 0,
    "unpriced" INTEGER NOT NULL DEFAULT 0,
    "tokens" REAL NOT NULL DEFAULT 0,
    "ms" REAL NOT NULL DEFAULT 0,
    "raisedUsd" REAL NOT NULL DEFAULT 0,
    "raisedTokens" REAL NOT NULL DEFAULT 0,
    "raisedMinutes" REAL NOT NULL DEFAULT 0
);

-- CreateTable
CREATE TABLE "PastAnswer" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "key" TEXT NOT NULL,
    "answer" TEXT NOT NULL,
    "by" TEXT NOT NULL,
    "at" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Improvement" (
    "flowRunId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "projectId" INTEGER NOT NULL,
    "flow" TEXT NOT NULL,
    "lock" TEXT,
    "evidence" TEXT NOT NULL,
    "proposal" TEXT,
    "edit" TEXT,
    "publishedAt" DATETIME,
    "pullUrl" TEXT
);

-- CreateTable
CREATE TABLE "Worker" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "folder" TEXT NOT NULL,
    "seat" TEXT NOT NULL,
    "life" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "labels" TEXT NOT NULL DEFAULT '[]',
    "projects" TEXT NOT NULL DEFAULT '[]',
    "concurrency" INTEGER,
    "draining" BOOLEAN NOT NULL DEFAULT false,
    "state" TEXT NOT NULL,
    "settled" BOOLEAN NOT NULL DEFAULT false,
    "beatAt" DATETIME NOT NULL,
    "slots" INTEGER NOT NULL DEFAULT 0,
    "running" INTEGER NOT NULL DEFAULT 0
);

-- CreateTable
CREATE TABLE "Placement" (
    "flowRunId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "workerId" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "ProjectLabels" (
    "projectId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "labels" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "WorkerReply" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "at" DATETIME NOT NULL,
    "data" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Workspace" (
    "flowRunId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "kind" TEXT NOT NULL,
    "stage" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "root" TEXT,
    "gitDir" TEXT,
    "branch" TEXT,
    "baseBranch" TEXT,
    "base" TEXT,
    "start" TEXT,
    "latest" TEXT,
    "origin" TEXT,
    "pushedBranch" TEXT,
    "pushedCommit" TEXT,
    "pullNumber" INTEGER,
    "pullUrl" TEXT
);

-- CreateIndex
CREATE UNIQUE INDEX "AgentSession_flowRunId_agent_ownRunId_key" ON "AgentSession"("flowRunId", "agent", "ownRunId");

-- CreateIndex
CREATE UNIQUE INDEX "User_username_key" ON "User"("username");

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE UNIQUE INDEX "Session_token_key" ON "Session"("token");

-- CreateIndex
CREATE INDEX "Session_userId_idx" ON "Session"("userId");

-- CreateIndex
CREATE INDEX "Account_userId_idx" ON "Account"("userId");

-- CreateIndex
CREATE INDEX "Verification_identifier_idx" ON "Verification"("identifier");

-- CreateIndex
CREATE UNIQUE INDEX "ApiToken_hash_key" ON "ApiToken"("hash");

-- CreateIndex
CREATE INDEX "ApiToken_userId_idx" ON "ApiToken"("userId");

-- CreateIndex
CREATE UNIQUE INDEX "Link_hash_key" ON "Link"("hash");

-- CreateIndex
CREATE INDEX "Link_userId_idx" ON "Link"("userId");

-- CreateIndex
CREATE INDEX "Delivery_status_dueAt_idx" ON "Delivery"("status", "dueAt");

-- CreateIndex
CREATE INDEX "Delivery_channel_destination_status_dueAt_id_idx" ON "Delivery"("channel", "destination", "status", "dueAt", "id");

-- CreateIndex
CREATE INDEX "Delivery_thread_channel_destination_status_id_idx" ON "Delivery"("thread", "channel", "destination", "status", "id");

-- CreateIndex
CREATE INDEX "Delivery_heldUntil_idx" ON "Delivery"("heldUntil");

-- CreateIndex
CREATE UNIQUE INDEX "PushDevice_endpoint_key" ON "PushDevice"("endpoint");

-- CreateIndex
CREATE INDEX "ChatMessage_dueAt_idx" ON "ChatMessage"("dueAt");

-- CreateIndex
CREATE INDEX "ChatMessage_receivedAt_idx" ON "ChatMessage"("receivedAt");

-- CreateIndex
CREATE UNIQUE INDEX "ChatMessage_service_key_key" ON "ChatMessage"("service", "key");

-- CreateIndex
CREATE UNIQUE INDEX "Project_name_key" ON "Project"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Project_path_key" ON "Project"("path");

-- CreateIndex
CREATE UNIQUE INDEX "FlowRun_startKey_key" ON "FlowRun"("startKey");

-- CreateIndex
CREATE INDEX "FlowRun_lane_since_id_idx" ON "FlowRun"("lane", "since", "id");

-- CreateIndex
CREATE INDEX "FlowRun_projectId_lane_since_idx" ON "FlowRun"("projectId", "lane", "since");

-- CreateIndex
CREATE INDEX "FlowRun_flow_lane_since_idx" ON "FlowRun"("flow", "lane", "since");

-- CreateIndex
CREATE INDEX "FlowRun_cause_lane_since_idx" ON "FlowRun"("cause", "lane", "since");

-- CreateIndex
CREATE INDEX "FlowRun_ownerId_lane_since_idx" ON "FlowRun"("ownerId", "lane", "since");

-- CreateIndex
CREATE INDEX "FlowRun_status_id_idx" ON "FlowRun"("status", "id");

-- CreateIndex
CREATE INDEX "FlowRun_busy_idx" ON "FlowRun"("busy");

-- CreateIndex
CREATE INDEX "FlowRun_flow_id_idx" ON "FlowRun"("flow", "id");

-- CreateIndex
CREATE INDEX "FlowRun_projectId_id_idx" ON "FlowRun"("projectId", "id");

-- CreateIndex
CREATE INDEX "FlowRun_cause_id_idx" ON "FlowRun"("cause", "id");

-- CreateIndex
CREATE INDEX "FlowRun_flow_projectId_lane_since_id_idx" ON "FlowRun"("flow", "projectId", "lane", "since", "id");

-- CreateIndex
CREATE INDEX "FlowRun_parentRunId_status_idx" ON "FlowRun"("parentRunId", "status");

-- CreateIndex
CREATE INDEX "FlowRun_parentId_id_idx" ON "FlowRun"("parentId", "id");

-- CreateIndex
CREATE INDEX "LogChunk_flowRunId_idx" ON "LogChunk"("flowRunId");

-- CreateIndex
CREATE INDEX "Spend_day_idx" ON "Spend"("day");

-- CreateIndex
CREATE INDEX "Spend_flowRunId_idx" ON "Spend"("flowRunId");

-- CreateIndex
CREATE INDEX "PastAnswer_key_id_idx" ON "PastAnswer"("key", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Improvement_lock_key" ON "Improvement"("lock");

-- CreateIndex
CREATE INDEX "Improvement_projectId_flow_publishedAt_idx" ON "Improvement"("projectId", "flow", "publishedAt");

-- CreateIndex
CREATE UNIQUE INDEX "Worker_folder_seat_key" ON "Worker"("folder", "seat");

-- CreateIndex
CREATE INDEX "Placement_workerId_idx" ON "Placement"("workerId");

-- CreateIndex
CREATE INDEX "Workspace_kind_stage_idx" ON "Workspace"("kind", "stage");
