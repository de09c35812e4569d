import type { Page, Time } from "./common";

export interface Receipt {
  index: number;
  device?: string | null;
  time: Time;
  event: string;
  agent?: string | null;
  tool?: string | null;
  path?: string | null;
  host?: string | null;
  sender?: string | null;
  decision?: "requested" | "allowed" | "refused" | null;
  rule?: string | null;
  programs?: string[];
  secrets?: string[];
  masked?: Record<string, number>;
  output?: { sha256: string; bytes: number } | null;
  exit?: number | null;
}

export interface ReceiptFilter {
  /** Within any name: event, agent, tool, path, host, rule, program, secret or masked label. In any case. */
  text?: string;
  /** Any of these. */
  events?: string[];
  /** Only receipts in which something was masked. */
  masked?: boolean;
  since?: Time;
}

export interface Tally {
  /** `YYYY-MM-DD`, in UTC. */
  day: string;
  /** Values masked. */
  masked: number;
  /** Refusals, and approvals that were refused. */
  refused: number;
}

export interface Anchor {
  remote: string;
  /** How many receipts the remote vouches for. */
  anchored: number;
  /** Why it could not be confirmed. */
  problem?: string | null;
}

export interface Receipts {
  /** Newest first, about a hundred at a time. */
  list(filter: ReceiptFilter, next?: string): Promise<Page<Receipt>>;
  /** The last `days` days. A day with nothing may be left out. */
  tally(days: number): Promise<Tally[]>;
  /** Rejects if a log does not verify. */
  verify(): Promise<{ entries: number }>;
  anchors(): Promise<Anchor[]>;
  /** The receipt for these bytes, or else for the same text with other line ends. */
  check(output: Blob): Promise<Receipt | null>;
}
