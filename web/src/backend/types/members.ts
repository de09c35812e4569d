import type { Time } from "./common";

export type Role = "device" | "agent" | "reader" | "person";
export type Right = "read" | "add" | "delete" | "share";

/** What of the owner's an agent may read, beside its own spaces. */
export interface Reach {
  /** Whose secrets it may use. `global` names those outside any project. */
  projects: string[];
  /** Whether it recalls the owner's own cards. */
  memory: boolean;
}

export interface Member {
  id: string;
  name?: string | null;
  role: Role;
  added?: Time | null;
  revoked: boolean;
  this_device: boolean;
  rights: Right[];
  /** An agent's `Reach`. */
  projects?: string[] | null;
  memory?: boolean | null;
  /** When its lease ends. */
  expires?: Time | null;
}

export interface Invitation {
  /** Shown once. */
  code: string;
  expires?: Time | null;
}

/** An invitation that is not yet settled. */
export interface Pending {
  id: string;
  name: string;
  role: Role;
  expires?: Time | null;
  /** The joiner's, once it has asked. Only then can it be approved. */
  fingerprint?: string | null;
}

export interface Members {
  list(): Promise<Member[]>;
  /** Asked every few seconds while the page is open. */
  pending?(): Promise<Pending[]>;
  /** `leaseDays` is null for no end. A `device` is also how a browser is invited. */
  invite?(
    name: string,
    role: Exclude<Role, "person">,
    rights: Right[],
    leaseDays: number | null,
    reach: Reach,
  ): Promise<Invitation>;
  /** Asks for the owner's passkey, and first makes one if there is none. */
  approve?(pending: Pending): Promise<void>;
  decline?(pending: Pending): Promise<void>;
  setRights?(id: string, rights: Right[], reach: Reach): Promise<void>;
  renew?(id: string): Promise<void>;
  /** Answers with the secrets that the member could read, which are now to be rotated. */
  revoke?(id: string): Promise<string[]>;
}
