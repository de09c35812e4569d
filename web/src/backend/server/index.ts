// The way into a server's pages: this browser joins as a member, and later unlocks its own keys.

import { Failure } from "../failure";
import type { Connect, Door, Guard, Locked, Stranger } from "../types";
import { backend } from "./backend";
import { call, run, server, stop } from "./channel";
import { askPasskey, createPasskey } from "./prf";

/** All that the page itself keeps. */
interface Kept {
  /** The key file, sealed under the passphrase or the passkey's secret. */
  sealed: string;
  passkey?: number[];
}

const KEPT = `tacita ${server}`;
const SHORTEST_PASSPHRASE = 8;

export const connect: Connect = () => {
  if (!isSecureContext) {
    const message = "this page came over plain HTTP, where a browser cannot keep keys";
    return Promise.reject(new Failure("denied", message, "Open the server by its https:// address."));
  }
  // Another tab has joined or erased the keys, so this one's are void.
  addEventListener("storage", ({ key }) => (key === KEPT || key === null) && location.reload());
  return Promise.resolve(door());
};

function door(): Door {
  const kept = localStorage.getItem(KEPT);
  return kept ? locked(JSON.parse(kept) as Kept) : stranger;
}

const stranger: Stranger = {
  state: "stranger",
  async joinWithKit(kit, device, guard) {
    const { passphrase, passkey } = await newGuard(guard, device);
    return enter({ sealed: await run({ job: "joinWithKit", kit, device, passphrase }), passkey });
  },
  async joinWithCode(code, device, guard, { signal, onWaiting }) {
    const { passphrase, passkey } = await newGuard(guard, device);
    onWaiting(await run({ job: "ask", code, device }));
    return enter({ sealed: await run({ job: "awaitApproval", passphrase }, { signal }), passkey });
  },
};

function locked({ sealed, passkey }: Kept): Locked {
  return {
    state: "locked",
    guard: passkey ? "passkey" : "passphrase",
    async unlock(guard) {
      const passphrase = guard.kind === "passphrase" ? guard.passphrase : await askPasskey(passkey ?? []);
      await run({ job: "unlock", sealed, passphrase });
      return open();
    },
    async forget() {
      await run({ job: "forget" });
      localStorage.removeItem(KEPT);
      return stranger;
    },
  };
}

async function newGuard(guard: Guard, device: string): Promise<{ passphrase: string; passkey?: number[] }> {
  if (guard.kind === "passkey") {
    const { id, secret } = await createPasskey(device);
    return { passphrase: secret, passkey: id };
  }
  if ([...guard.passphrase].length < SHORTEST_PASSPHRASE) {
    const message = `a passphrase has at least ${SHORTEST_PASSPHRASE} characters`;
    throw new Failure("usage", message, "Several unrelated words make a good one.");
  }
  return guard;
}

/** The keys are kept before the server hears of them, so that no member is made whose keys nobody has. */
function enter(kept: Kept): Promise<Door> {
  localStorage.setItem(KEPT, JSON.stringify(kept));
  // Otherwise a browser that runs short of room may drop the keys.
  void navigator.storage.persist();
  return open();
}

async function open(): Promise<Door> {
  // It syncs. If that fails, the Overview says why, and what this browser has is still there to read.
  await call("status");
  // Each tab has its own copy of the keys, and whoever locks one means them all.
  const tabs = new BroadcastChannel(`${KEPT} lock`);
  const dropKeys = () => stop(new Failure("denied", "this browser is locked", "Unlock it again."));
  tabs.onmessage = () => {
    dropKeys();
    location.reload();
  };
  const lock = () => {
    tabs.postMessage(null);
    return Promise.resolve(dropKeys());
  };
  return { state: "open", backend: { ...backend, lock } };
}
