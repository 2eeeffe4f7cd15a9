import type { Permissions } from "../../flows/flow.ts";

/** What an agent is told of its permissions, so that it neither holds back nor tries what will be refused. */
export const whatYouMayDo: Record<Permissions, string> = {
  auto: "You may read and edit the workspace's files and run commands, such as the tests, without asking. You are in a sandbox: access to anything outside the workspace may be refused, or wait for a person.",
  all: "You may edit files, run commands and use your other tools without asking.",
  edits:
    "You may read and edit the workspace's files without asking. A command may wait for a person, so use your file tools where they will do.",
  ask: "You may read and search. An edit or a command may wait for a person, so make few of them.",
  read_only: "You may read and search. You cannot change anything, and a request to do so is refused.",
};
