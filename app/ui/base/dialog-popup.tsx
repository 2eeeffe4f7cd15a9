import { Dialog } from "@base-ui/react/dialog";
import clsx from "clsx";
import { X } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { Button } from "../button";
import type { DialogProps } from "./shared";

const CONTROLS = ":is(a[href], button, input, select, textarea, summary, [tabindex='0']):not(:disabled)";

/** Base UI moves the focus a frame later, which would lose the keys typed in between. */
function focusAtOnce(dialog: HTMLElement | null): void {
  if (!dialog || dialog.contains(document.activeElement)) return;
  const controls = [...dialog.querySelectorAll<HTMLElement>(CONTROLS)];
  const first = controls.find((control) => control.getClientRects().length > 0);
  (dialog.querySelector<HTMLElement>("[data-autofocus]") ?? first ?? dialog).focus();
}

export function DialogPopup({ title, description, onClose, wide, bare, once, children }: DialogProps) {
  const typedInForm = useRef(false);
  const [popup, setPopup] = useState<HTMLElement | null>(null);
  useLayoutEffect(() => {
    if (!popup) return;
    const opener = document.activeElement;
    focusAtOnce(popup);
    return () => {
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, [popup]);

  function dismiss(_open: boolean, details: Dialog.Root.ChangeEventDetails) {
    const { reason, event } = details;
    // Esc may have been meant for something open inside, and a press may be the rest of the double click that opened it.
    const stays =
      reason === "escape-key"
        ? event.defaultPrevented
        : once || typedInForm.current || (event as UIEvent).detail > 1;
    details.cancel();
    if (!stays) onClose();
  }

  return (
    <Dialog.Root open onOpenChange={dismiss}>
      <Dialog.Portal>
        <Dialog.Backdrop forceRender className="fixed inset-0 z-50 bg-black/45" />
        <Dialog.Popup
          ref={setPopup}
          render={<dialog open />}
          aria-label={title}
          aria-modal
          initialFocus={false}
          finalFocus={false}
          onInput={({ target }) => {
            typedInForm.current ||= (target as Element).closest("form") !== null;
          }}
          className={clsx(
            "fixed inset-0 z-50 mx-auto mt-auto max-h-[92dvh] w-full overflow-auto overscroll-contain rounded-t-xl border bg-surface text-ink shadow-float outline-none md:rounded-xl",
            wide ? "md:mt-[4dvh] md:max-w-[min(72rem,94vw)]" : "md:mt-[12dvh] md:max-h-[80dvh] md:max-w-lg",
          )}
        >
          {bare ? (
            children
          ) : (
            <div className="relative flex flex-col gap-4 p-4 md:p-5">
              <div className="pr-9">
                <Dialog.Title className="text-base font-semibold wrap-anywhere">{title}</Dialog.Title>
                {description && (
                  <Dialog.Description render={<div />} className="mt-1 text-muted wrap-anywhere">
                    {description}
                  </Dialog.Description>
                )}
              </div>
              {children}
              <Button
                variant="ghost"
                square
                aria-label="Close"
                className="absolute top-1.5 right-1.5 md:top-4 md:right-4"
                onClick={onClose}
              >
                <X />
              </Button>
            </div>
          )}
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
