import type { Backend } from "./backend";

/** Each back end's `index.ts` exports one as `connect`. It takes a one-time link's secret out of the address. */
export type Connect = () => Promise<Door>;

export type Door = Open | NoHome | Stranger | Locked;

export interface Open {
  state: "open";
  backend: Backend;
}

/** `tacita ui` on a machine where `tacita init` has not run. */
export interface NoHome {
  state: "no_home";
  /** Without a passphrase the keystore is `auto`. */
  create(device: string, passphrase?: string): Promise<Door>;
}

/** What guards a browser's keys. */
export type Guard = { kind: "passkey" } | { kind: "passphrase"; passphrase: string };

/** A browser that is not yet a member. */
export interface Stranger {
  state: "stranger";
  joinWithKit(kit: string, device: string, guard: Guard): Promise<Door>;
  /** Resolves once the owner approves. `onWaiting` gets what the owner sees as this request's `fingerprint`. */
  joinWithCode(
    code: string,
    device: string,
    guard: Guard,
    waiting: { signal: AbortSignal; onWaiting: (fingerprint: string) => void },
  ): Promise<Door>;
}

export interface Locked {
  state: "locked";
  guard: Guard["kind"];
  unlock(guard: Guard): Promise<Door>;
  /** Erases this browser's keys. */
  forget?(): Promise<Door>;
}
