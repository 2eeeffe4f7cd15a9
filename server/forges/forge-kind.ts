import type { z } from "zod";
import type { Check, Feedback, Issue, MergeMethod, Pull, PullFields, PullState } from "./replies.ts";

type Query = Record<string, string | number>;

/** A forge's API. Paths start at its root, and each reply is checked against the schema that is given. */
export type Api = {
  /** `owner/name` */
  repository: string;
  get<Reply>(schema: z.ZodType<Reply>, path: string, query?: Query): Promise<Reply>;
  /** Reads every page. `key` names the list, where a page is an object with its own `url`, which Octokit does not unwrap. */
  list<Item>(schema: z.ZodType<Item>, path: string, query?: Query, key?: string): Promise<Item[]>;
  send<Reply>(schema: z.ZodType<Reply>, method: string, path: string, body: object): Promise<Reply>;
  /** The end of a text that may be very long, such as a log. */
  tail(path: string): Promise<string>;
  graphql<Reply>(schema: z.ZodType<Reply>, query: string, variables: Query): Promise<Reply>;
};

export type Repository = { name: string; defaultBranch: string };

/** Everything that differs between forges. The pages import these too, so they use no Node module. */
export type ForgeKind = {
  label: string;
  /** What the token must be allowed to do, for the settings form, the CLI and errors. */
  tokenHint: string;
  /** Where the API is on a self-hosted server. */
  apiPath: string;
  /** The maker's own service, which needs no settings if one of `tokenVariables` is set. */
  hosted?: { host: string; apiUrl: string; tokenVariables: string[] };
  /** Whether writes are spaced out, to stay under the forge's rate limits. */
  paced: boolean;
  maxBody: number;
  /** What to do about a push that the forge rejected, where git's own message does not say. */
  explainPush?(gitError: string): string | undefined;

  readRepository(api: Api): Promise<Repository>;
  findOpenPull(api: Api, branch: string): Promise<Pull | undefined>;
  createPull(api: Api, branch: string, fields: PullFields): Promise<Pull>;
  /** Leaves every field that is not in `changes` as it is. */
  updatePull(api: Api, pull: Pull, changes: Partial<PullFields>): Promise<void>;

  readPull(api: Api, number: number): Promise<PullState>;
  /** The latest result of each check of a commit. */
  readChecks(api: Api, commit: string): Promise<Check[]>;
  /** Reviews, line comments and the conversation, the oldest first. */
  readFeedback(api: Api, number: number): Promise<Feedback[]>;
  /** Callers use `mergePull`, which also checks before and after. */
  requestMerge(api: Api, number: number, commit: string, method: MergeMethod): Promise<unknown>;
  /** The open issues with a label, the oldest first. */
  listIssues(api: Api, label: string): Promise<Issue[]>;
};
