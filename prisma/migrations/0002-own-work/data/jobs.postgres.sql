-- Jobs now have a type. Those that were queued are found again from their flow runs
DO $$ BEGIN IF to_regclass('pgboss.job') IS NOT NULL THEN DELETE FROM pgboss.job; END IF; END $$;
UPDATE "Worker" SET "settled" = false;
