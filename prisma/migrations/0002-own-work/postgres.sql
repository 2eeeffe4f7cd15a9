-- AlterTable
ALTER TABLE "OutgoingWebhook" ADD COLUMN     "oldSecret" TEXT,
ADD COLUMN     "oldSecretUntil" TIMESTAMP(3);

-- AlterTable
ALTER TABLE "FlowRun" ADD COLUMN     "origin" TEXT;

-- AlterTable
ALTER TABLE "Spend" ADD COLUMN     "estimated" INTEGER;

-- AlterTable
ALTER TABLE "Ledger" ADD COLUMN     "accepted" INTEGER,
ADD COLUMN     "estimated" INTEGER,
ADD COLUMN     "uncounted" INTEGER;

-- AlterTable
ALTER TABLE "Workspace" ADD COLUMN     "pullFields" TEXT;

-- CreateTable
CREATE TABLE "RemovedName" (
    "username" TEXT NOT NULL,

    CONSTRAINT "RemovedName_pkey" PRIMARY KEY ("username")
);

UPDATE "ChatConfirmation" SET "plan" = replace("plan", '"deed":', '"input":');
