// The sections' calls, each answered by the member in the worker. `crates/browser/src/calls.rs` has the other end.

import { save } from "../save";
import type { Backend, Page } from "../types";
import { approve } from "./approval";
import { call, run } from "./channel";

/** Rust's bookmarks are JSON, and the pages' are text. */
async function page<T>(name: string, wanted: unknown, next?: string): Promise<Page<T>> {
  const from = next ? (JSON.parse(next) as unknown) : null;
  const part = await call<Omit<Page<T>, "next"> & { next: unknown }>(name, { wanted, from });
  return { ...part, next: part.next ? JSON.stringify(part.next) : null };
}

export const backend: Backend = {
  kind: "server",
  home: {
    status: () => call("status"),
    storage: () => call("storage"),
    sync: () => call("sync"),
  },
  files: {
    holders: () => call("holders"),
    list: (folder) => call("list_files", { folder, scope: "folder" }),
    removed: (folder) => call("list_files", { folder, scope: "removed" }),
    search: (folder, text) => call("search_files", { folder, text }),
    versions: (file) => call("list_versions", { file }),
    upload: (to, file, transfer) => run({ job: "upload", to, file }, transfer),
    async download(file, transfer) {
      save(await run({ job: "download", file }, transfer), file.path.slice(file.path.lastIndexOf("/") + 1));
    },
    read: (file, preview, signal) => run({ job: "download", file, preview }, { signal }),
    move: (from, to) => call("move_files", { from, to }),
    remove: (item) => call("remove_files", { item }),
    restore: (item) => call("restore_files", { item }),
  },
  history: {
    points: (holder) => call("list_points", { holder }),
    diffPoints: (holder, from, to) => call("diff_points", { holder, from, to }),
    snapshots: () => call("list_snapshots"),
    snapshotFiles: (id) => call("list_snapshot_files", { id }),
  },
  memory: {
    list: (wanted, next) => page("list_cards", wanted, next),
    add: (card) => call("add_card", { card }),
    edit: (id, changes) => call("edit_card", { id, changes }),
    forget: (id) => call("forget_card", { id }),
    recall: (query, limit) => call("recall", { query, limit }),
    importPage: (document) => call("import_page", { document }),
    links: {
      open: (link) => call("open_link", { link }),
      keep: (cards) => call("keep_cards", { cards }),
    },
  },
  secrets: {
    list: () => call("list_secrets"),
    set: (label, edit) => call("set_secret", { label, ...edit }),
    remove: (label) => call("remove_secret", { label }),
    captured: {
      list: () => call("list_captured"),
      name: (captured, label) => call("name_captured", { captured, label }),
      drop: (captured) => call("drop_captured", { captured }),
    },
  },
  receipts: {
    list: (wanted, next) => page("list_receipts", wanted, next),
    tally: (days) => call("tally_receipts", { days }),
    verify: () => call("verify_receipts"),
    anchors: () => call("list_anchors"),
    check: (output) => run({ job: "check", output }),
  },
  members: {
    list: () => call("list_members"),
    pending: () => call("list_invitations"),
    invite: (name, role, rights, lease_days, reach) =>
      call("invite", { name, role, lease_days, terms: { rights, ...reach } }),
    approve,
    decline: ({ name }) => call("decline", { name }),
    setRights: (id, rights, reach) => call("set_rights", { id, terms: { rights, ...reach } }),
    renew: (id) => call("renew", { id }),
    revoke: (id) => call("revoke", { id }),
  },
};
