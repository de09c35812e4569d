// Minting. The daemon prepares a batch and finds it on the chain; only a wallet signs.

import type { Chain } from "../types";
import { call } from "./wire";

const PATIENCE_SECONDS = 60;

export const chain: Chain = {
  isConfigured: async () => (await call<object | null>("chain_status")) !== null,
  prepare: (withPublic) => call("prepare_mint", { ids: [], public: withPublic, anchor: false }),
  settle: (id, hash) => call("settle_mint", { id, hash, wait_seconds: PATIENCE_SECONDS }),
};
