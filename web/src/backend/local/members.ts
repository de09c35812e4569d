import { Failure } from "../failure";
import type { Members, Right, Role, Time } from "../types";
import { createPasskey, signWithPasskey } from "./passkey";
import { call } from "./wire";

interface Invitation {
  name: string;
  role: Role;
  expires: Time;
  request: { confirmation: string } | null;
}

interface Challenge {
  challenge: string;
  passkey: { id: string } | null;
}

export const members: Members = {
  list: () => call("list_members"),
  decline: ({ id }) => call("withdraw_invitation", { name: id }),
  renew: (id) => amend({ id, renew: true }),
  setRights: async (id, rights, reach) => amend({ id, rights: flags(rights), ...reach }),
  revoke: async (id) => (await call<{ rotate: string[] }>("revoke_member", id)).rotate,

  async pending() {
    const invitations = await call<Invitation[]>("list_invitations");
    return invitations.map(({ request, ...rest }) => ({ ...rest, id: rest.name, fingerprint: request?.confirmation }));
  },

  async invite(name, role, rights, leaseDays, reach) {
    if (role === "reader") return call("offer_share", { what: { memory: [null] }, with: name, write: false });
    return call("invite_member", { name, role, rights: flags(rights), lease_days: leaseDays, ...reach });
  },

  async approve({ id, fingerprint }) {
    const join = { name: id, confirmation: fingerprint };
    const { challenge, passkey } = await call<Challenge>("begin_approval", { join });
    await finish(challenge, passkey?.id ?? (await firstPasskey()));
  },
};

async function amend(amendment: object): Promise<void> {
  const { challenge, passkey } = await call<Challenge>("begin_approval", { amend: amendment });
  await (passkey ? finish(challenge, passkey.id) : change("amend_member", amendment));
}

async function finish(challenge: string, passkey: string): Promise<void> {
  await change("finish_approval", { challenge, assertion: await signWithPasskey(passkey, challenge) });
}

async function firstPasskey(): Promise<string> {
  const passkey = await createPasskey();
  await call("set_passkey", passkey);
  return passkey.id;
}

/** A change takes effect for the member only once a remote has it. */
async function change(name: string, request: unknown): Promise<void> {
  const { unsent } = await call<{ unsent?: { message: string } | null }>(name, request);
  if (unsent) throw new Failure("unreachable", `it is done here, but not sent: ${unsent.message}`, "Sync to send it.");
}

function flags(rights: Right[]) {
  if (!rights.includes("read")) {
    throw new Failure("usage", "a member always reads what is its own", "Leave Read ticked, or revoke the member.");
  }
  return { add: rights.includes("add"), delete: rights.includes("delete"), share: rights.includes("share") };
}
