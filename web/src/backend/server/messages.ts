// What the page and its worker say to each other.

import type { FailureKind } from "../failure";
import type { Place } from "../types";

/** `sealed` is this browser's key file, in hex. Keys leave the worker in no other form. */
export type Job =
  | { job: "joinWithKit"; kit: string; device: string; passphrase: string }
  | { job: "ask"; code: string; device: string }
  | { job: "awaitApproval"; passphrase: string }
  | { job: "unlock"; sealed: string; passphrase: string }
  | { job: "forget" }
  | { job: "upload"; to: Place; file: Blob }
  | { job: "download"; file: Place; preview?: number }
  | { job: "check"; output: Blob }
  | { job: "call"; name: string; request: unknown };

export type Request = { id: number; server: string; job: Job } | { id: number; cancel: true };

export interface Refusal {
  kind: FailureKind;
  message: string;
  next_step: string;
}

export type Reply = { id: number } & (
  { done: number } | { answer: unknown } | { refusal: Refusal } | { crash: string }
);
