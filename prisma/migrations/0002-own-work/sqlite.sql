-- AlterTable
ALTER TABLE "OutgoingWebhook" ADD COLUMN "oldSecret" TEXT;
ALTER TABLE "OutgoingWebhook" ADD COLUMN "oldSecretUntil" DATETIME;

-- AlterTable
ALTER TABLE "FlowRun" ADD COLUMN "origin" TEXT;

-- AlterTable
ALTER TABLE "Workspace" ADD COLUMN "pullFields" TEXT;

-- CreateTable
CREATE TABLE "RemovedName" (
    "username" TEXT NOT NULL PRIMARY KEY
);

UPDATE "ChatConfirmation" SET "plan" = replace("plan", '"deed":', '"input":');
