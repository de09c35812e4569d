import type { Time } from "./common";

export type Standing = "in step" | "behind" | "needs you";

export interface Check {
  /** `kit`, `copies`, `remote NAME`, `conflicts`, `hermes` and the like choose the button beside the fix. */
  name: string;
  state: "ok" | "warning" | "failed";
  detail: string;
  fix?: string | null;
}

export interface Status {
  state: Standing;
  checks: Check[];
  /** The owner's fingerprint. */
  owner: string;
  device: string;
  has_kit: boolean;
  /** How many remotes are verified and in step. */
  copies: number;
  last_sync?: Time | null;
}

export interface Storage {
  bytes: number;
  /** The account's limit, on a server. */
  quota?: number | null;
}

export interface Home {
  /** Asked every few seconds, so it should be cheap. */
  status(): Promise<Status>;
  storage(): Promise<Storage>;
  /** Rejects unless every remote ends in step. */
  sync(): Promise<void>;
  doctor?(): Promise<Check[]>;
  /** Writes the kit to a new file in the user's home folder and answers with its path. The seed never reaches the page. */
  writeKit?(passphrase?: string): Promise<string>;
  /** `url` is a bucket, or a server, which may want an invitation. For a folder it rejects with the command to run. */
  addRemote?(name: string, url: string, invitation?: string): Promise<void>;
  installHermes?(): Promise<void>;
}
