// Routes live in the fragment, so no name reaches a server's log and the app works under any path.

import { useSyncExternalStore } from "react";

interface Route {
  section: string;
  page: string;
  rest: string;
  query: URLSearchParams;
}

function subscribe(changed: () => void) {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [path = "", query] = hash.split("?");
  const [, section = "", page = "", rest = ""] = path.split("/");
  return { section, page, rest, query: new URLSearchParams(query) };
}

/** Parameters that are empty are left out. */
export function href(path: string, parameters: Record<string, string | undefined> = {}): string {
  const given = Object.entries(parameters).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `#/${path}?${new URLSearchParams(given)}` : `#/${path}`;
}
