-- AlterTable
ALTER TABLE "OutgoingWebhook" ADD COLUMN "oldSecret" TEXT;
ALTER TABLE "OutgoingWebhook" ADD COLUMN "oldSecretUntil" DATETIME;

-- AlterTable
ALTER TABLE "FlowRun" ADD COLUMN "origin" TEXT;

-- AlterTable
ALTER TABLE "Spend" ADD COLUMN "estimated" INTEGER;

-- AlterTable
ALTER TABLE "Ledger" ADD COLUMN "accepted" INTEGER;
ALTER TABLE "Ledger" ADD COLUMN "estimated" INTEGER;
ALTER TABLE "Ledger" ADD COLUMN "uncounted" INTEGER;

-- AlterTable
ALTER TABLE "Workspace" ADD COLUMN "pullFields" TEXT;

-- CreateTable
CREATE TABLE "RemovedName" (
    "username" TEXT NOT NULL PRIMARY KEY
);

UPDATE "ChatConfirmation" SET "plan" = replace("plan", '"deed":', '"input":');
