import type { Time } from "./common";

export interface Secret {
  name: string;
  project?: string | null;
  placeholder: string;
  /** False for a plain setting. */
  masked: boolean;
  hosts: string[];
  ask: boolean;
  conflict?: boolean;
  /** Whether others can read it, and whether this value overrides theirs. */
  shared?: boolean;
  personal?: boolean;
  last_used?: Time | null;
}

export interface Captured {
  name: string;
  placeholder: string;
  kind: string;
  agent?: string | null;
  time: Time;
}

/** Values go in and never come out. A `label` is `NAME` or `project/NAME`. */
export interface Secrets {
  list(): Promise<Secret[]>;
  /** Without `value` the stored one stays, and no host can be added. */
  set?(label: string, edit: { value?: string; hosts: string[] }): Promise<void>;
  remove?(label: string): Promise<void>;
  captured?: {
    list(): Promise<Captured[]>;
    name(captured: string, label: string): Promise<void>;
    drop(captured: string): Promise<void>;
  };
}
