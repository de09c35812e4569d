// Requests to `tacita ui`, and their failures.

import { Failure, type FailureKind } from "../failure";
import type { Transfer } from "../types";

/** Storage belongs to one origin, port included. A cookie would go to every program on loopback. */
const TOKEN = "tacita token";

interface Refusal {
  error: { kind: FailureKind; message: string; next_step: string };
}

/** Spends a link's key. The token outlasts a reload, and dies with `tacita ui`. */
export async function enter(key: string): Promise<void> {
  const reply = await request("enter", { method: "POST", body: key });
  localStorage.setItem(TOKEN, (await reply.json()) as string);
}

/** One of the calls in crates/ui/src/calls.rs. A `Blob` goes as it is, and all else as JSON. */
export async function call<T = void>(name: string, argument: unknown = null): Promise<T> {
  const body = argument instanceof Blob ? argument : JSON.stringify(argument);
  const reply = await request(`calls/${name}`, { method: "POST", body });
  return (await reply.json().catch(dropped)) as T;
}

export async function bytes(path: string, signal: AbortSignal): Promise<Blob> {
  return (await request(path, { signal })).blob().catch(dropped);
}

/** The browser reads the file from disk as it sends. `fetch` would not report how far that has come. */
export function send(path: string, file: File, { signal, onProgress }: Transfer): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const upload = new XMLHttpRequest();
    const abort = () => upload.abort();
    upload.open("PUT", `api/${path}`);
    upload.setRequestHeader("authorization", authorization());
    upload.upload.onprogress = ({ loaded }) => onProgress(loaded);
    upload.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (upload.status === 200) resolve();
      else reject(signal.aborted ? (signal.reason as Error) : refusal(upload.responseText));
    };
    signal.addEventListener("abort", abort);
    upload.send(file);
  });
}

async function request(path: string, init: RequestInit): Promise<Response> {
  const reply = await fetch(`api/${path}`, { ...init, headers: { authorization: authorization() } }).catch(dropped);
  if (!reply.ok) throw refusal(await reply.text().catch(dropped));
  return reply;
}

function authorization(): string {
  return `Bearer ${localStorage.getItem(TOKEN) ?? "none"}`;
}

function refusal(text: string): Failure {
  try {
    const { kind, message, next_step } = (JSON.parse(text) as Refusal).error;
    return new Failure(kind, message, next_step);
  } catch {
    return text === "" ? unreachable() : new Failure("no", text.trim(), "Reload the page.");
  }
}

function dropped(error: unknown): never {
  throw error instanceof DOMException && error.name === "AbortError" ? error : unreachable();
}

function unreachable(): Failure {
  const nextStep = "Nothing that was saved is lost. Check that `tacita ui` still runs, then try again.";
  return new Failure("unreachable", "the connection to Tacita dropped", nextStep);
}
