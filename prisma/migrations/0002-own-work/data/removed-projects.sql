UPDATE "Schedule" SET "paused" = TRUE, "nextAt" = NULL
WHERE "projectId" IN (SELECT "id" FROM "Project" WHERE "removedAt" IS NOT NULL);
UPDATE "IncomingWebhook" SET "paused" = TRUE
WHERE "projectId" IN (SELECT "id" FROM "Project" WHERE "removedAt" IS NOT NULL);
