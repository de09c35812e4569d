import type { Check, Home } from "../types";
import { call } from "./wire";

interface Remote {
  name: string;
  server?: { used: number; quota: number | null } | null;
}

export const home: Home = {
  status: () => call("status"),
  sync: () => call("sync"),
  doctor: async () => (await call<{ checks: Check[] }>("doctor")).checks,
  writeKit: (passphrase) => call("write_kit", passphrase || null),
  addRemote: (name, url, invitation) => call("add_remote", { name, url, invitation }),
  installHermes: () => call("install_hermes"),

  // A server's quota is what runs out first.
  async storage() {
    const account = (await remotes()).find(({ server }) => server?.quota)?.server;
    return account ? { bytes: account.used, quota: account.quota } : { bytes: await call<number>("measure_home") };
  },
};

export async function remotes(): Promise<Remote[]> {
  return (await call<{ remotes: Remote[] }>("list_remotes")).remotes;
}
