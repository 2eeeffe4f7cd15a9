import type { Permissions } from "../../flows/step-kinds.ts";

/** What an agent is told of its permissions, so that it neither holds back nor tries what will be refused. */
export const whatYouMayDo: Record<Permissions, string> = {
  auto: "You may read and edit the workspace's files and run commands, such as the tests, without asking. You are in a sandbox: files outside the workspace are hidden, and most hosts are refused. If you cannot go on without one, report that you failed, name it and say why you need it.",
  all: "You may edit files, run commands and use your other tools without asking.",
  edits:
    "You may read and edit the workspace's files without asking. A command may wait for a person, so use your file tools where they will do.",
  ask: "You may read and search. An edit or a command may wait for a person, so make few of them.",
  read_only:
    "You may read and search, and where there is a sandbox, run commands such as the tests. Whatever a command changes is dropped when you finish, and a request to edit a file is refused.",
};
