import { Failure } from "../failure";
import type { Change, Entry, Files, History, Place } from "../types";
import { bytes, call, send } from "./wire";

interface Listing {
  entries: Entry[];
  agents: string[];
}

/** Long enough for a download to have begun. */
const FRAME_LIFE = 60_000;

export const files: Files = {
  holders: async () => (await call<Listing>("list_files", [{ path: "" }, "folder"])).agents,
  list: (folder) => list(folder, "folder"),
  removed: (folder) => list(folder, "removed"),
  search: (folder, text) => call("search_files", [folder, text]),
  versions: async (file) => (await call<Entry[]>("list_versions", file)).reverse(),
  move: (from, to) => call("change_files", [from, { move: to }]),
  remove: (item) => call("change_files", [item, { remove: { recursive: true } }]),
  restore: (item) => call("change_files", [item, "restore"]),
  upload: (to, file, transfer) => send(`upload?${query(to)}`, file, transfer),
  read: (file, limit, signal) => bytes(`preview?limit=${limit}&${query(file)}`, signal),

  // The exact bytes go only to a navigation, which no script can read. The browser shows its progress.
  async download(file) {
    const src = `api/downloads/${await call<string>("download", file)}`;
    const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src, hidden: true }));
    setTimeout(() => frame.remove(), FRAME_LIFE);
  },

  // A purge takes all that is at a path or below it, which may be more than the bin's row.
  async erase(file) {
    const [present, removed] = await Promise.all([list(file, "folder"), list(file, "removed")]);
    if (present.length > 0 || removed.some(({ path }) => path !== file.path)) {
      throw new Failure("usage", "something else has that name too", "Rename or erase that first.");
    }
    await call("change_files", [file, "purge"]);
  },

  share: ({ path }, person, access) =>
    call("offer_share", { what: { folder: path }, with: person, write: access === "write" }),
};

export const history: History = {
  points: (holder) => call("list_points", holder),
  diffPoints: (holder, from, to) => call("diff_points", { holder, from, to }),
  restorePoint: (holder, version) => call("restore_point", { holder, version }),
  restoreSnapshot: (id, only) => call("restore_snapshot", { id, only }),
  snapshots: () => call("list_snapshots"),
  snapshotFiles: (id) => call("list_snapshot_files", id),
  diffSnapshots: async (from, to) => (await call<{ changes: Change[] }>("diff_snapshots", { from, to })).changes,
};

async function list(folder: Place, scope: "folder" | "removed"): Promise<Entry[]> {
  try {
    return (await call<Listing>("list_files", [folder, scope])).entries;
  } catch (error) {
    // A folder exists only while it holds a file.
    if (Failure.from(error).kind === "usage") return [];
    throw error;
  }
}

function query({ path, holder, version }: Place): string {
  return new URLSearchParams({ path, ...(holder && { holder }), ...(version && { version }) }).toString();
}
