// The back end of `tacita ui`: this machine's home, through its daemon.

import { Failure } from "../failure";
import type { Backend, Connect, Door } from "../types";
import { files, history as earlier } from "./files";
import { home } from "./home";
import { members } from "./members";
import { guide, memory, receipts, secrets } from "./records";
import { call, enter } from "./wire";

const LINK = "#link=";

const backend: Backend = { kind: "local", home, files, history: earlier, memory, secrets, receipts, members, guide };

// A link that is pasted into an open tab changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith(LINK) && location.reload());

export const connect: Connect = async () => {
  const link = new URLSearchParams(location.hash.slice(1));
  const key = location.hash.startsWith(LINK) && link.get("link");
  if (!key) return door();
  history.replaceState(null, "", `#/${link.get("to") ?? ""}`);
  // The browser that spent the link is still let in.
  return enter(key).then(door, (refusal: Error) => door().catch(() => Promise.reject(refusal)));
};

async function door(): Promise<Door> {
  try {
    await home.status();
    return { state: "open", backend };
  } catch (error) {
    if (Failure.from(error).kind !== "no_home") throw error;
    return { state: "no_home", create: (device, passphrase) => call("init", { device, passphrase }).then(door) };
  }
}
