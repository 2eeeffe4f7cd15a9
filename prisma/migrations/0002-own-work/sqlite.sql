-- AlterTable
ALTER TABLE "FlowRun" ADD COLUMN "origin" TEXT;

UPDATE "ChatConfirmation" SET "plan" = replace("plan", '"deed":', '"input":');
