// Approving a member takes a passkey here as it does in `tacita ui`. The member in the worker checks it.

import { createPasskey, signWithPasskey } from "../local/passkey";
import type { Pending } from "../types";
import { call } from "./channel";

interface Challenge {
  challenge: string;
  passkey: { id: string } | null;
}

export async function approve({ name, fingerprint }: Pending): Promise<void> {
  const { challenge, passkey } = await call<Challenge>("begin_approval", { name, fingerprint });
  const assertion = await signWithPasskey(passkey?.id ?? (await firstPasskey()), challenge);
  await call("approve", { assertion });
}

async function firstPasskey(): Promise<string> {
  const passkey = await createPasskey();
  await call("set_passkey", { passkey });
  return passkey.id;
}
