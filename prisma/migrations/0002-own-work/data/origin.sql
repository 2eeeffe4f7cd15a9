-- What a flow run is, which its name used to tell
UPDATE "FlowRun" SET "origin" = '{"type":"save"}' WHERE "flow" = 'save flow';
UPDATE "FlowRun" SET "origin" = '{"type":"trial"}' WHERE "parentId" IS NULL AND "flow" LIKE '% (trial)%';
