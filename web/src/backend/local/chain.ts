// Minting. The daemon prepares a batch and finds it on the chain; only a wallet signs.

import { Failure } from "../failure";
import type { Batch, Chain } from "../types";
import { call } from "./wire";

const PATIENCE_SECONDS = 60;

export const chain: Chain = {
  isConfigured: async () => (await call<object | null>("chain_status")) !== null,
  prepare: (withPublic) => call<Batch>("prepare_mint", { public: withPublic }).catch(withoutFlags),
  settle: (id, hash) => call("settle_mint", { id, hash, wait_seconds: PATIENCE_SECONDS }),
};

/** The page has a box where the command has a flag. */
function withoutFlags(error: unknown): never {
  const { kind, message, nextStep } = Failure.from(error);
  throw nextStep.includes("--public") ? new Failure(kind, message, "Tick the box above to publish them.") : error;
}
