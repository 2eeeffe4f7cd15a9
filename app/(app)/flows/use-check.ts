import { useEffect, useState } from "react";
import { api } from "@/app/client/api";
import type { Checked } from "@/app/code/problems";

const PAUSE_MS = 250;

/** What the server's check last found, which it is asked for at each pause in typing. */
export function useCheck(source: string, project: number): { checked?: Checked; failure?: string } {
  const [outcome, setOutcome] = useState<ReturnType<typeof useCheck>>({});
  useEffect(() => {
    let current = true;
    const timer = setTimeout(() => {
      api.flows.check.mutate({ source, project }).then(
        (found) => current && setOutcome({ checked: { source, ...found } }),
        (error: Error) => current && setOutcome({ failure: error.message }),
      );
    }, PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [source, project]);
  return outcome;
}
