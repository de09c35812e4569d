// Cards, secrets and receipts.

import { Failure } from "../failure";
import type { Anchor, Captured, Card, Guide, Memory, Page, Receipt, Receipts, Secrets } from "../types";
import { chain } from "./chain";
import { remotes } from "./home";
import { call } from "./wire";

export const memory: Memory = {
  list: (filter, next) => browse<Card>("browse_cards", filter, next),
  add: ({ text, ...labels }) => call("add_card", { text, labels }),
  edit: (id, { text, ...labels }) => call("edit_card", { id, text, labels }),
  forget: (id) => call("forget_cards", [id]),
  recall: (query, limit) => call("try_recall", { query, limit }),
  importPage: (document) => call("import_page", new Blob([document])),
  links: {
    open: (link) => call("open_link", link),
    keep: (cards) => call("keep_cards", cards),
  },
  chain,
};

export const guide: Guide = { ask: (question, limit) => call("ask_guide", { question, limit }) };

export const secrets: Secrets = {
  list: () => call("browse_secrets"),
  set: (label, edit) => call("set_secret", { label, ...edit }),
  remove: (label) => call("remove_secret", { named: { label, place: "here" } }),
  captured: {
    list: async () => (await call<(Captured & { stored?: true })[]>("list_captured")).filter(({ stored }) => !stored),
    name: (captured, label) => call("name_captured", { captured, label }),
    drop: (captured) => call("drop_captured", [captured]),
  },
};

export const receipts: Receipts = {
  list: (filter, next) => browse<Receipt>("browse_receipts", filter, next),
  tally: (days) => call("tally_receipts", days),
  verify: () => call("verify_audit"),
  check: (output) => call("check_pasted", output),
  anchors: async () => Promise.all((await remotes()).map(({ name }) => anchor(name))),
};

/** The daemon looks at only so much for one call, so a part may be empty though more follows. */
async function browse<T>(name: string, wanted: object, next?: string): Promise<Page<T>> {
  let from: unknown = next === undefined ? null : JSON.parse(next);
  for (;;) {
    const part = await call<Omit<Page<T>, "next"> & { next: unknown }>(name, { wanted, from });
    from = part.next;
    if (from === null || part.items.length > 0) return { ...part, next: from === null ? null : JSON.stringify(from) };
  }
}

async function anchor(remote: string): Promise<Anchor> {
  try {
    return { remote, anchored: (await call<{ anchored: number }>("verify_anchor", remote)).anchored };
  } catch (error) {
    return { remote, anchored: 0, problem: Failure.from(error).message };
  }
}
