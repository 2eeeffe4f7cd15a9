import { useCallback, useEffect, useSyncExternalStore } from "react";
import { api } from "./api";
import { createDrafts, type Sending } from "./draft-store";
import { createStore } from "./store";

const changes = createStore(0);
const changed = () => changes.set(changes.get() + 1);

export const drafts = createDrafts(() => localStorage, changed);

/** Reads something from the drafts, and again whenever one changes in any tab. */
export const useDrafts = <Value>(read: () => Value | null) =>
  useSyncExternalStore(changes.subscribe, read, () => null);

/** The drafts that have a field on the page now, and the one that was last written from here. */
export const onPage = { names: [] as string[], written: "" };

/** Text that is kept until it is set to null. A function is given the draft as it is stored now. */
export function useDraft<Value>(name: string) {
  useEffect(() => {
    onPage.names.push(name);
    changed();
    return () => {
      onPage.names.splice(onPage.names.indexOf(name), 1);
      changed();
    };
  }, [name]);
  const set = useCallback(
    (next: Value | null | ((now: Value | null) => Value | null)) => {
      onPage.written = name;
      drafts.set(name, next instanceof Function ? next(drafts.get(name)) : next);
    },
    [name],
  );
  return [useDrafts(() => drafts.get<Value>(name)), set] as const;
}

export const hasArrived = (request: { id: number; key: string }) => api.messages.arrived.query(request);

export const sendDrafts = <Reply>(sending: Sending, request: (key: string) => Promise<Reply>) =>
  drafts.send(sending, request, hasArrived);

const AUTHOR = "author";
let author: string | undefined;
let reloading = false;

/** Several signs of a new sign-in come at once, and each reload would cut the one before it short. */
function reload(): void {
  if (!reloading) location.reload();
  reloading = true;
}

/** A page shows one member's drafts for as long as it lives. When the sign-in changes, each tab loads again. */
export function setAuthor(next: string): void {
  try {
    localStorage.setItem(AUTHOR, next);
    // Earlier versions stored no author, and cleared their drafts at sign-out.
    for (const key of Object.keys(localStorage).filter((key) => next && key.startsWith("draft:"))) {
      const { value } = JSON.parse(localStorage[key]);
      localStorage.setItem(`drafts/${next}/${key.slice(6)}`, JSON.stringify(value));
      localStorage.removeItem(key);
    }
  } catch {}
  if (!next || next === author) return;
  if (author) {
    reload();
    return;
  }
  author = next;
  drafts.signIn(next);
  const look = () => ((localStorage.getItem(AUTHOR) ?? next) === next ? changed() : reload());
  addEventListener("storage", look);
  addEventListener("pageshow", ({ persisted }) => persisted && look());
  addEventListener("beforeunload", (event) => drafts.unsaved.size > 0 && event.preventDefault());
}
