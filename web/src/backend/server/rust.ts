// Loading the Rust, in the worker.

import { Failure } from "../failure";
import type { Sealed, Sealing } from "./sealer";
import instantiate from "./wasm/member";
import address from "./wasm/member_bg.wasm?url";

let loading: Promise<WebAssembly.Module> | undefined;

export function load(): Promise<WebAssembly.Module> {
  return (loading ??= compile().catch(() => {
    loading = undefined;
    throw notLoaded();
  }));
}

export function seal(keys: Uint8Array, passphrase: string): Promise<string> {
  return apart({ keys, passphrase });
}

export function unseal(sealed: string, passphrase: string): Promise<Uint8Array> {
  return apart({ sealed, passphrase });
}

async function compile(): Promise<WebAssembly.Module> {
  const module = await WebAssembly.compileStreaming(fetch(address));
  await instantiate({ module_or_path: module });
  return module;
}

async function apart<T>(sealing: Sealing): Promise<T> {
  const module = await load();
  const sealer = new Worker(new URL("./sealer.ts", import.meta.url), { type: "module" });
  const outcome = await new Promise<Sealed>((resolve) => {
    sealer.onmessage = ({ data }: MessageEvent<Sealed>) => resolve(data);
    sealer.onerror = (event) => {
      event.preventDefault();
      resolve({ thrown: notLoaded() });
    };
    sealer.postMessage({ ...sealing, module });
  });
  sealer.terminate();
  if ("thrown" in outcome) throw outcome.thrown;
  return outcome.answer as T;
}

function notLoaded(): Failure {
  return new Failure("unreachable", "a part of this page did not load", "Check the connection, then try again.");
}
