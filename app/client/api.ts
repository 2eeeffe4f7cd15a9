import { MutationCache, QueryClient } from "@tanstack/react-query";
import { createTRPCClient, httpBatchLink, httpLink, isTRPCClientError, splitLink } from "@trpc/client";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import type { AppRouter } from "@/server/api/router.ts";
import type { ErrorCode } from "@/server/errors.ts";
import { toast } from "../ui/toast";
import { createStore } from "./store";

export type Inputs = inferRouterInputs<AppRouter>;
export type Outputs = inferRouterOutputs<AppRouter>;

const url = "/api/trpc";
/** A read on a connection that died silently would otherwise hold up all that follow. */
const READ_LIMIT_MS = 30_000;

export const UNREACHABLE = "Cannot reach the server. Check your connection, and try again.";

/** Whether the last request failed to reach the server. */
export const offline = createStore(false);

let leaving = false;

/** The first call wins: a sign-out and the refused requests that follow it would cut each other short. */
export function leaveFor(address: string): void {
  if (leaving) return;
  leaving = true;
  // Back may bring this page out of the browser's cache.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  location.assign(address);
}

function goToSignIn(): void {
  if (/^\/(sign-in|join)$/.test(location.pathname)) return;
  leaveFor(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
}

/** `fetch` that also notices when the server is away, or the sign-in has ended. */
export async function fetchFromServer(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const signal = init?.method === "GET" ? AbortSignal.timeout(READ_LIMIT_MS) : undefined;
  const response = await fetch(input, { ...init, signal }).catch(() => null);
  // A proxy answers for a server that is down, but not in JSON.
  const reached =
    response && (response.status < 500 || response.headers.get("content-type")?.includes("json"));
  offline.set(!reached);
  if (!reached) throw new Error(UNREACHABLE);
  if (response.status === 401) goToSignIn();
  return response;
}

/** For calls outside a component: `await api.flows.list.query({})`. */
export const api = createTRPCClient<AppRouter>({
  links: [
    splitLink({
      condition: ({ type, context }) => type === "mutation" || context.alone === true,
      true: httpLink({ url, fetch: fetchFromServer }),
      false: httpBatchLink({ url, fetch: fetchFromServer, maxURLLength: 6000 }),
    }),
  ],
});

/** For a slow query, which would hold up the others in its batch. */
export const alone = { context: { alone: true } };

/** For a query that is read each time that it is shown. Until the reply comes, what is cached shows. */
export const whenShown = { staleTime: 0, refetchOnWindowFocus: false };

/** For a query that is read when it is shown, never from the cache, and then stays as it is. */
export const afresh = { ...whenShown, gcTime: 0 };

/** The code of the server's refusal, or null for any other error. */
export function refusalOf(error: unknown): ErrorCode | null {
  return (isTRPCClientError<AppRouter>(error) && error.data?.refusal) || null;
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // A server on this machine is there even when the browser calls itself offline.
    queries: { networkMode: "always", retry: false, staleTime: 2000 },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError(error, _input, _result, { options, meta }) {
      if (!options.onError && !meta?.inlineError) toast.error(error.message);
    },
  }),
});

export const trpc = createTRPCOptionsProxy<AppRouter>({ client: api, queryClient });
