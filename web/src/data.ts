// Asking the back end, and acting on it.

import { keepPreviousData, QueryCache, QueryClient, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { createContext, use, useEffect, useState } from "react";
import { Failure } from "./backend/failure";
import type { Backend, Page } from "./backend/types";

/** Kept in memory alone. A browser that is offline still reaches `tacita ui`, hence "always". */
export const answers = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" } },
  queryCache: new QueryCache({
    // So that the shell reports a dropped connection at once.
    onError: (error, { queryKey: [name] }) => {
      if (name !== "status" && Failure.from(error).kind === "unreachable")
        void answers.refetchQueries({ queryKey: ["status"] }, { cancelRefetch: false });
    },
  }),
});

export const BackendContext = createContext<Backend | null>(null);

export function useBackend(): Backend {
  const backend = use(BackendContext);
  if (!backend) throw new Error("the home is not open");
  return backend;
}

/** For answers that read the whole home, and so are asked for again only after an action. */
export const COSTLY = { refetchOnWindowFocus: false, staleTime: 60_000 } as const;

/** Asks again for all that is on the page. */
export function refresh(): Promise<void> {
  return answers.invalidateQueries();
}

/** The same, less what is costly. */
export function refreshLists(): Promise<void> {
  return answers.invalidateQueries({
    predicate: ({ observers, state }) =>
      state.error !== null || observers.every(({ options }) => options.refetchOnWindowFocus !== false),
  });
}

export function useStatus() {
  return useQuery({ queryKey: ["status"], queryFn: useBackend().home.status, refetchInterval: 5000 });
}

/** Why the back end is out of reach, if it is. */
export function useOutage(): Failure | undefined {
  const { error } = useQuery({ queryKey: ["status"], queryFn: useBackend().home.status, enabled: false });
  return error instanceof Failure && error.kind === "unreachable" ? error : undefined;
}

export function useStorage() {
  return useQuery({ queryKey: ["storage"], queryFn: useBackend().home.storage });
}

/** A list that grows a page at a time. While another filter is answered, the last answer stays. */
export function usePages<T>(key: unknown[], ask: (next?: string) => Promise<Page<T>>) {
  return useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam }) => ask(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => ({ items: pages.flatMap((page) => page.items), total: pages[0]?.total }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

/** Runs one change at a time. Unlike a cached mutation it keeps no argument, which may be a secret. */
export function useAction() {
  const [state, setState] = useState<{ pending: boolean; failure?: Failure }>({ pending: false });
  async function run(work: () => Promise<unknown>) {
    if (state.pending) return;
    setState({ pending: true });
    try {
      await work();
      setState({ pending: false });
    } catch (error) {
      setState({ pending: false, failure: Failure.from(error) });
    }
    void refresh();
  }
  return { ...state, run: (work: () => Promise<unknown>) => void run(work) };
}

/** `text`, once typing has paused. */
export function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), 200);
    return () => clearTimeout(timer);
  }, [text]);
  return settled.trim();
}
