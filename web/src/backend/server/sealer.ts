// A worker that seals or opens the key file, and is then ended, which frees the 128 MiB that Argon2 took.

import { initSync, seal, unseal } from "./wasm/member";

export type Sealing = { passphrase: string } & ({ keys: Uint8Array } | { sealed: string });
export type Sealed = { answer: string | Uint8Array } | { thrown: unknown };

onmessage = ({ data: { module, ...job } }: MessageEvent<Sealing & { module: WebAssembly.Module }>) => {
  try {
    initSync({ module });
    postMessage({ answer: "keys" in job ? seal(job.keys, job.passphrase) : unseal(job.sealed, job.passphrase) });
  } catch (thrown) {
    postMessage({ thrown });
  }
};
