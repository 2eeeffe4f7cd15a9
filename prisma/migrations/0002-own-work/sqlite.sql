-- AlterTable
ALTER TABLE "FlowRun" ADD COLUMN "origin" TEXT;
