import { findProject } from "../projects/projects.ts";
import type { Store } from "../store/store.ts";

/** The project that an `anyProject` field names, or undefined for all of them. */
export async function onlyProject(store: Store, project: number | string | undefined) {
  return project === undefined ? undefined : findProject(store, project);
}
