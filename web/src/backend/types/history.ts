import type { Time } from "./common";

export interface Point {
  path: string;
  version: string;
  time: Time;
  device: string;
  undo: boolean;
  made_here: boolean;
}

export interface Snapshot {
  id: string;
  time: Time;
  paths: string[];
  device: string;
  files: number;
  bytes: number;
  partial: boolean;
  label?: string | null;
  /** The agent whose machine made it. */
  agent?: string | null;
  /** Only snapshots of one shelf can be compared. */
  shelf?: number;
}

export interface Change {
  path: string;
  change: "added" | "removed" | "modified" | "attributes";
  /** The hunks of a unified diff, with secrets masked. */
  diff?: string | null;
}

/** Lists are oldest first. */
export interface History {
  points(holder: string): Promise<Point[]>;
  /** What changed from one version to another. Without `from`, all is new. */
  diffPoints(holder: string, from: string | undefined, to: string): Promise<Change[]>;
  restorePoint?(holder: string, version: string): Promise<void>;
  /** The owner's, Hermes's and each agent's. */
  snapshots(): Promise<Snapshot[]>;
  snapshotFiles(id: string): Promise<{ path: string; bytes: number }[]>;
  diffSnapshots?(from: string, to: string): Promise<Change[]>;
  /** Into a new folder in the user's home folder. Answers with its path. `only` is one of its files. */
  restoreSnapshot?(id: string, only?: string): Promise<string>;
}
