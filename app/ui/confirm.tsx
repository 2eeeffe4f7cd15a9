"use client";

import type { KeyboardEvent, ReactNode } from "react";
import { createStore } from "../client/store";
import { Button } from "./button";
import { Dialog, DialogActions } from "./dialog";

type Question = { title: string; description?: ReactNode; action: string; danger?: boolean };

const asked = createStore<(Question & { settle(yes: boolean): void }) | null>(null);

/** Asks once: `if (await confirm({ title: "Remove Ada?", action: "Remove", danger: true })) …` */
export function confirm(question: Question): Promise<boolean> {
  asked.get()?.settle(false);
  return new Promise((resolve) => {
    const settle = (yes: boolean) => {
      asked.set(null);
      resolve(yes);
    };
    asked.set({ ...question, settle });
  });
}

export function Confirmations() {
  const question = asked.useValue();
  if (!question) return null;
  const { title, description, action, danger, settle } = question;
  // The focus starts at Cancel, so that Enter alone does no harm.
  function onKeyDown(event: KeyboardEvent) {
    const modified = event.metaKey || event.ctrlKey;
    // A typed letter may have raised the question, and the keys that send the text must not answer it.
    if (event.key.length === 1 && !modified && !event.repeat) {
      event.preventDefault();
      settle(false);
    }
    if (event.key !== "Enter" || !modified) return;
    event.preventDefault();
    if (!event.repeat) settle(true);
  }
  return (
    <Dialog title={title} description={description} onClose={() => settle(false)}>
      <DialogActions>
        <Button onClick={() => settle(false)} onKeyDown={onKeyDown}>
          Cancel
        </Button>
        {/* The second click of a double click is no answer to the question that the first one raised. */}
        <Button variant={danger ? "danger" : "primary"} onClick={(event) => event.detail < 2 && settle(true)}>
          {action}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
