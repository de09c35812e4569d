// The browser's wallet, by EIP-1193. It keeps its key, and is asked to approve one transaction.

import { Failure } from "../../backend/failure";
import type { Transaction } from "../../backend/types";

interface Provider {
  request(call: { method: string; params?: unknown[] }): Promise<unknown>;
}

/** The codes of EIP-1193 and EIP-1474. */
const REJECTED = 4001;
const UNAUTHORISED = 4100;
const BUSY = -32002;

/** Answers with the transaction's hash. */
export async function approve(transaction: Transaction): Promise<string> {
  const { ethereum: wallet } = window as { ethereum?: Provider };
  if (!wallet) {
    const nextStep = "Install or unlock one, then reload. Or run `tacita memory mint` with an outside signer.";
    throw new Failure("usage", "this browser has no wallet", nextStep);
  }
  const ask = <T>(method: string, ...params: unknown[]) =>
    wallet.request({ method, params }).catch((error) => Promise.reject(refusal(error))) as Promise<T>;

  const accounts = await ask<string[]>("eth_requestAccounts");
  const [chosen, wanted] = [BigInt(await ask<string>("eth_chainId")), BigInt(transaction.chainId)];
  if (chosen !== wanted) {
    const message = `the wallet is on chain ${chosen}, and Tacita is set to chain ${wanted}`;
    throw new Failure("usage", message, `Nothing was sent. Switch the wallet to chain ${wanted}, then try again.`);
  }
  // A new install finds its cards by this address alone.
  if (!accounts.some((account) => account.toLowerCase() === transaction.from.toLowerCase())) {
    const nextStep = "Nothing was sent. Connect that account, or name another with `tacita chain set --wallet`.";
    throw new Failure("usage", `the wallet does not offer the account ${transaction.from}`, nextStep);
  }
  return ask<string>("eth_sendTransaction", transaction);
}

/** A wallet throws plain objects, and tells a lack of funds only by its node's words. */
function refusal(error: unknown): Failure {
  const {
    code,
    message = "it gave no reason",
    data,
  } = Object(error) as { code?: number; message?: string; data?: object };
  if (code === REJECTED || code === UNAUTHORISED) {
    return new Failure("denied", "the wallet did not approve", "Nothing was minted or paid. You can try again.");
  }
  if (code === BUSY) return new Failure("denied", "the wallet is waiting for an answer", "Open it, then try again.");
  if (/insufficient (funds|balance)/i.test(`${message} ${JSON.stringify(data)}`)) {
    return new Failure("denied", "the wallet has too few funds", "Nothing was minted. Add funds, then try again.");
  }
  return new Failure(
    "no",
    `the wallet failed: ${message}`,
    "See in the wallet whether it sent anything before you try again.",
  );
}
