import type { z } from "zod";

export type Query = Record<string, string | number>;

/** A forge's API. Paths start at its root, and each reply is checked against the schema that is given. */
export type Api = {
  /** `owner/name` */
  repository: string;
  get<Reply>(schema: z.ZodType<Reply>, path: string, query?: Query): Promise<Reply>;
  /** Reads every page. */
  list<Item>(schema: z.ZodType<Item>, path: string, query?: Query): Promise<Item[]>;
  send<Reply>(schema: z.ZodType<Reply>, method: string, path: string, body: object): Promise<Reply>;
  graphql(query: string, variables: Query): Promise<unknown>;
};

export type Repository = { name: string; defaultBranch: string };

/** What a flow can set on a pull request. */
export type PullFields = { title: string; body: string; base: string; draft: boolean };

export type Pull = Omit<PullFields, "body"> & { number: number; url: string };

/** Everything that differs between forges. The pages import these too, so they use no Node module. */
export type ForgeKind = {
  label: string;
  /** What the token must be allowed to do, for the settings form and the CLI. */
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
};
