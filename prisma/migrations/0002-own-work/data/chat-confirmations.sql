UPDATE "ChatConfirmation" SET "plan" = replace("plan", '"deed":', '"input":');
