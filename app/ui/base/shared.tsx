// What the components in the folder above share with their Base UI parts.
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { createStore } from "../../client/store";

export type DialogProps = {
  title: string;
  description?: ReactNode;
  onClose(): void;
  wide?: boolean;
  /** No heading and no padding: the children fill it. */
  bare?: boolean;
  /** It shows what cannot be had again, so a stray press beside it does not close it. */
  once?: boolean;
  children?: ReactNode;
};

type MenuItem = {
  label: string;
  icon?: ReactNode;
  /** A second line that says what it will do. */
  hint?: string;
  /** The key that does the same outside the menu. It is only shown. */
  shortcut?: string;
  danger?: boolean;
  disabled?: boolean;
  /** Runs after the menu has closed and the focus is back on its button. */
  onSelect(): void;
};

/** Items under a heading, set off by a line. */
export type MenuGroup = { label?: string; items: MenuItem[] };

export type TabsProps<Value extends string = string> = {
  label: string;
  tabs: readonly { value: Value; label: ReactNode }[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
  className?: string;
};

export const tabListClass = "flex shrink-0 overflow-x-auto border-b";
export const tabClass =
  "flex min-h-9 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap border-b-2 border-transparent px-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink md:px-3 touch:min-h-11 touch:min-w-11";

export type Notice = { text: ReactNode; failed: boolean };

/** Toasts that Base UI has not taken yet. */
export const newToasts = createStore<Notice[]>([]);

export const toastListClass =
  "pointer-events-none fixed inset-x-3 bottom-3 z-60 flex flex-col-reverse items-center gap-2 outline-none md:items-end";

export function ToastBody({ text, failed }: Notice) {
  return (
    <div className="flex max-w-md gap-2 rounded-lg border border-line-strong bg-surface px-3 py-2 shadow-float">
      {failed && <CircleAlert className="mt-0.5 size-4 shrink-0 text-danger" />}
      <div className="line-clamp-6 whitespace-pre-wrap wrap-anywhere">{text}</div>
    </div>
  );
}
