// The page's end of the worker, which starts with the first job: nothing of it is in the first load.

import { Failure } from "../failure";
import type { Transfer } from "../types";
import type { Job, Reply, Request } from "./messages";

interface Waiting {
  resolve: (answer: unknown) => void;
  reject: (failure: Failure) => void;
  onProgress?: (done: number) => void;
}

/** The server is wherever the page came from, which may be under a path. */
export const server = new URL(".", location.href).href;

const waiting = new Map<number, Waiting>();
let worker: Worker | undefined;
let lastId = 0;

export async function run<T>(job: Job, { signal, onProgress }: Partial<Transfer> = {}): Promise<T> {
  signal?.throwIfAborted();
  const id = ++lastId;
  const send = (request: Request) => (worker ??= start()).postMessage(request);
  const cancel = () => send({ id, cancel: true });
  signal?.addEventListener("abort", cancel);
  try {
    return await new Promise<T>((resolve, reject) => {
      waiting.set(id, { resolve: (answer) => resolve(answer as T), reject, onProgress });
      send({ id, server, job });
    });
  } finally {
    signal?.removeEventListener("abort", cancel);
    waiting.delete(id);
  }
}

export function call<T>(name: string, request: object = {}): Promise<T> {
  return run({ job: "call", name, request });
}

/** Ends the worker, and with it the only copy of the keys. */
export function stop(why: Failure): void {
  worker?.terminate();
  worker = undefined;
  for (const { reject } of waiting.values()) reject(why);
}

function start(): Worker {
  const started = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  started.onmessage = ({ data: reply }: MessageEvent<Reply>) => {
    const asker = waiting.get(reply.id);
    if ("done" in reply) asker?.onProgress?.(reply.done);
    else if ("answer" in reply) asker?.resolve(reply.answer);
    else if ("refusal" in reply) {
      const { kind, message, next_step } = reply.refusal;
      asker?.reject(new Failure(kind, message, next_step));
    } else stop(new Failure("no", `this page failed: ${reply.crash}`, "Reload it. What was stored is safe."));
  };
  started.onerror = () =>
    stop(new Failure("unreachable", "a part of this page did not load", "Check the connection, then try again."));
  return started;
}
