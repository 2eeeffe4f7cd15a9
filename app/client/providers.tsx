"use client";

import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { PreloadParts } from "../ui/base/load";
import { Confirmations } from "../ui/confirm";
import { Toasts } from "../ui/toast";
import { queryClient } from "./api";

export function Providers({ children }: { children: ReactNode }) {
  return (
    <QueryClientProvider client={queryClient}>
      {children}
      <Confirmations />
      <Toasts />
      <PreloadParts />
    </QueryClientProvider>
  );
}
