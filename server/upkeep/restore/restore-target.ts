import type Sqlite from "better-sqlite3";

/** A database, as a restore works on it. */
export type RestoreTarget = {
  /** Whether it holds anything that a restore would destroy. */
  hasData(): Promise<boolean>;
  /** Asks every server and worker to close it, and returns whether they all have. They wait for the restore to end. */
  askToClose(): Promise<boolean>;
  /** Saves what is there now to `file`. Returns false if that is too damaged to read, and was moved there as it is. */
  saveCurrent(file: string): Promise<boolean>;
  /** Replaces all of its data, in one transaction. */
  replace(copy: Sqlite.Database): Promise<void>;
};
