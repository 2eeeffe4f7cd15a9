import { join } from "node:path";

export type Environment = Record<string, string | undefined>;

/** What a known agent needs from the sandbox. Paths are relative to its `folder`. */
export type AgentAccess = {
  /** The variable that moves its folder, and the subfolder that it adds to that variable's value. */
  movedBy: [variable: string, subfolder?: string];
  /** Where the user's own folder is. An empty variable counts as unset. */
  folder(env: Environment, home: string): string;
  /** Copied in at each start. */
  settings: string[];
  /** Copied in too, and a refreshed token is copied back. */
  signIn: string[];
  /** Readable where they are. */
  extensions: string[];
  /** Its model service and its sign-in. */
  hosts: string[];
  /** Hosts that it calls for updates and plugins, and works without. */
  incidental: string[];
  /** Patterns for the files that hold one session. */
  session(id: string): string[];
  /** Its own variables. Those that hold an address or a file grant that too. */
  variables: RegExp;
  /** What else it needs with these variables. */
  more?(
    env: Environment,
    home: string,
  ): { hosts?: string[]; env?: RegExp; files?: string[]; config?: string; programs?: string };
};

export const github = ["github.com", "api.github.com", "raw.githubusercontent.com", "codeload.github.com"];

export const googleCloud = (env: Environment, home: string) => ({
  hosts: [
    "aiplatform",
    `${env.CLOUD_ML_REGION || env.GOOGLE_CLOUD_LOCATION || "us-east5"}-aiplatform`,
    "oauth2",
  ].map((name) => `${name}.googleapis.com`),
  env: /^GOOGLE_/,
  files: [join(home, ".config/gcloud/application_default_credentials.json")],
});
