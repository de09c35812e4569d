import { Failure } from "./failure";
import type { Connect } from "./types";

/** Asks who serves the page, and loads that back end alone. */
export const connect: Connect = async () => {
  const backend = (await servedBy()) === "local" ? await import("./local") : await import("./server");
  return backend.connect();
};

async function servedBy(): Promise<string> {
  try {
    const reply = await fetch("backend.json");
    return ((await reply.json()) as { backend: string }).backend;
  } catch {
    throw new Failure("unreachable", "Tacita cannot be reached", "Check that it still runs, then try again.");
  }
}
