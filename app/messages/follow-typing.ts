import { drafts, onPage } from "../client/draft";
import { mayLosePlace } from "../client/draft-name";
import { isField } from "../shell/use-keys";
import { contentOf, editUnsent } from "./find-unsent";

/** The field that the reader is typing in, until they press something or leave it by a key. */
let typing: { name: string; field: Element; onlyFocused?: boolean } | null = null;

/** The name of the draft that the reader is typing, if any. */
export const draftBeingTyped = () => typing?.name;

/** A field can go in mid-sentence. The keys that follow are added to its text, until the dialog takes them. */
export function followTyping() {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const stop = () => {
    typing = null;
  };
  function start(field: unknown) {
    const name = onPage.written;
    typing = isField(field) && onPage.names.includes(name) && mayLosePlace(name) ? { name, field } : null;
    onPage.written = "";
  }
  /** Before its first character, only its form can say which draft a field writes. */
  function focus(target: unknown) {
    const name = isField(target) && target.closest<HTMLElement>("[data-draft]")?.dataset.draft;
    if (name && typing?.field !== target) typing = { name, field: target, onlyFocused: true };
    else if (!name && typing?.onlyFocused) stop();
  }
  function onKeyDown(event: KeyboardEvent) {
    const { key, target, ctrlKey, metaKey } = event;
    if (key === "Escape" || key === "Tab") stop();
    if (!typing || typing.field.isConnected || isField(target) || ctrlKey || metaKey) return;
    if (key.length > 1 && key !== "Enter") return;
    event.preventDefault();
    event.stopImmediatePropagation();
    typing.onlyFocused = false;
    editUnsent(drafts, typing.name, contentOf(drafts, typing.name).text + (key === "Enter" ? "\n" : key));
  }
  // This code comes with the first draft or field, so typing may have begun.
  if ((document.activeElement as HTMLTextAreaElement | null)?.value) start(document.activeElement);
  else focus(document.activeElement);
  addEventListener("focusin", ({ target }) => focus(target), options);
  // Not captured, so that the field has written its draft by then.
  addEventListener("input", ({ target }) => start(target), { signal: listening.signal });
  addEventListener("keydown", onKeyDown, options);
  addEventListener("pointerdown", stop, options);
  addEventListener("submit", stop, options);
  addEventListener("popstate", stop, options);
  return () => listening.abort();
}
