import type { Time, Transfer } from "./common";
import type { Invitation } from "./members";

export interface Place {
  /** The agent, or the share, whose drive it is. Absent for the owner's own. */
  holder?: string;
  /** From the top of the drive, with no `/` at either end. The top is "". */
  path: string;
  version?: string;
}

/** A folder exists for as long as it holds a file. */
export interface Entry {
  path: string;
  kind: "file" | "folder";
  bytes: number;
  time: Time;
  version?: string;
  /** What made this version, and on which device. */
  change?: string;
  device?: string;
  /** Anything but null marks the entry as in conflict. */
  conflict?: unknown;
  /** Whether it is, or is in, a folder that others can open. */
  shared?: boolean;
}

/** A value in a name comes masked, and a masked name can be sent back. */
export interface Files {
  /** The other drives that can be opened: each is a `holder`. */
  holders(): Promise<string[]>;
  /** A whole folder, in any order. Empty for a folder that does not exist. */
  list(folder: Place): Promise<Entry[]>;
  /** Files at any depth whose path holds `text`, in any case. The first thousand are enough. */
  search(folder: Place, text: string): Promise<Entry[]>;
  /** Over an existing file it adds a version. */
  upload(to: Place, file: File, transfer: Transfer): Promise<void>;
  /** Streams a file into the browser's downloads. */
  download(file: Place, transfer: Transfer): Promise<void>;
  /** For previews: at most the first `limit` bytes. */
  read(file: Place, limit: number, signal: AbortSignal): Promise<Blob>;
  /** `to` is the whole new path. Never over a file. */
  move(from: Place, to: string): Promise<void>;
  /** A file, or a folder with all in it. Versions are kept. */
  remove(item: Place): Promise<void>;
  /** The removed files at any depth. */
  removed(folder: Place): Promise<Entry[]>;
  /** Oldest first. */
  versions(file: Place): Promise<Entry[]>;
  /** Brings back what was removed, or the version named. */
  restore(item: Place): Promise<void>;
  /** Erases a removed file with every version, for good. */
  erase?(file: Place): Promise<void>;
  /** Invites a person, who is then approved under Agents. */
  share?(folder: Place, person: string, access: "read" | "write"): Promise<Invitation>;
}
