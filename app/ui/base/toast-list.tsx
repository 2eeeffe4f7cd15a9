import { Toast } from "@base-ui/react/toast";
import { useLayoutEffect } from "react";
import { type Notice, newToasts, ToastBody, toastListClass } from "./shared";

export function ToastList() {
  return (
    <Toast.Provider limit={3}>
      <Shown />
    </Toast.Provider>
  );
}

function Shown() {
  const { toasts, add } = Toast.useToastManager<Notice>();
  const waiting = newToasts.useValue();
  useLayoutEffect(() => {
    if (waiting.length === 0) return;
    newToasts.set([]);
    for (const data of waiting) {
      // The same text again replaces the first.
      const id = typeof data.text === "string" ? data.text : undefined;
      add({ id, data, timeout: data.failed ? 9000 : 5000 });
    }
  }, [waiting, add]);
  return (
    <Toast.Viewport role="status" className={toastListClass}>
      {toasts.map((toast) => (
        // A toast has no controls, and lets presses through to the button under it, so it is no dialog.
        <Toast.Root
          key={toast.id}
          toast={toast}
          render={({ ref, children }) => (
            <div ref={ref} hidden={toast.limited}>
              {children}
            </div>
          )}
        >
          {toast.data && <ToastBody {...toast.data} />}
        </Toast.Root>
      ))}
    </Toast.Viewport>
  );
}
