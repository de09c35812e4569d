import { useQuery } from "@tanstack/react-query";
import type { Entry, Place } from "../../backend/types";
import { useBackend } from "../../data";
import { join, parentOf } from "./paths";

/** A drive has a folder only while it holds a file. Until then this tab remembers it. */
const emptyFolders = new Map<string, Place & { time: string }>();
const keyOf = ({ holder, path }: Place) => JSON.stringify([holder, path]);

export function rememberFolder(within: Place, name: string): void {
  const folder = { holder: within.holder, path: join(within.path, name), time: new Date().toISOString() };
  emptyFolders.set(keyOf(folder), folder);
}

/** Follows a move, or without `to` a removal, in the folders that only this tab knows. */
export function relocateFolders(from: Place, to?: string): void {
  for (const [key, folder] of [...emptyFolders]) {
    if (folder.holder !== from.holder || !`${folder.path}/`.startsWith(`${from.path}/`)) continue;
    emptyFolders.delete(key);
    if (to === undefined) continue;
    const moved = { ...folder, path: to + folder.path.slice(from.path.length) };
    emptyFolders.set(keyOf(moved), moved);
  }
}

export interface Item extends Entry {
  /** Marks a folder that the back end does not know yet. */
  isEmpty?: boolean;
}

/** A folder's entries, or with `search` the files below it that match. */
export function useListing(folder: Place, search = "") {
  const { files } = useBackend();
  async function list(): Promise<Item[]> {
    if (search) return files.search(folder, search);
    const stored = await files.list(folder);
    const empty = [...emptyFolders.values()]
      .filter(({ holder, path }) => holder === folder.holder && parentOf(path) === folder.path)
      .filter(({ path }) => !stored.some((entry) => entry.path === path))
      .map(({ path, time }): Item => ({ path, time, kind: "folder", bytes: 0, isEmpty: true }));
    return [...stored, ...empty];
  }
  return useQuery({ queryKey: ["files", folder.holder, folder.path, search], queryFn: list });
}

/** Two versions in conflict share a path, and so may two masked names, or a file and a folder. */
export const keyOfItem = ({ kind, path, conflict, version }: Entry) =>
  `${kind} ${conflict || path.includes("{{SECRET:") ? version : ""} ${path}`;

/** Names the version only where the path alone is not enough. */
export const placeOf = (entry: Entry, holder?: string): Place => ({
  holder,
  path: entry.path,
  version: entry.conflict ? entry.version : undefined,
});
