// All that the pages ask of a back end. Fields are spelled as the daemon spells them, so replies can pass through.
//
// A call that fails rejects with a `Failure`. A back end leaves out an optional member that it cannot offer, and the
// page then says that the feature needs the local daemon.

/** RFC 3339. */
export type Time = string;

export interface Page<T> {
  items: T[];
  /** Asks for the next page. Absent or null on the last. */
  next?: string | null;
  /** How many match in all, if that is known. */
  total?: number | null;
}

/** Steers long work. Once `signal` is aborted the call rejects, and nothing is half stored. */
export interface Transfer {
  signal: AbortSignal;
  onProgress: (bytesDone: number) => void;
}

// The way in

/** Each back end's `index.ts` exports one as `connect`. It takes a one-time link's secret out of the address. */
export type Connect = () => Promise<Door>;

export type Door = Open | NoHome | Stranger | Locked;

export interface Open {
  state: "open";
  backend: Backend;
}

/** `tacita ui` on a machine where `tacita init` has not run. */
export interface NoHome {
  state: "no_home";
  /** Without a passphrase the keystore is `auto`. */
  create(device: string, passphrase?: string): Promise<Door>;
}

/** What guards a browser's keys. */
export type Guard = { kind: "passkey" } | { kind: "passphrase"; passphrase: string };

/** A browser that is not yet a member. */
export interface Stranger {
  state: "stranger";
  joinWithKit(kit: string, device: string, guard: Guard): Promise<Door>;
  /** Resolves once the owner approves. `onWaiting` gets what the owner sees as this request's `fingerprint`. */
  joinWithCode(
    code: string,
    device: string,
    guard: Guard,
    waiting: { signal: AbortSignal; onWaiting: (fingerprint: string) => void },
  ): Promise<Door>;
}

export interface Locked {
  state: "locked";
  guard: Guard["kind"];
  unlock(guard: Guard): Promise<Door>;
  /** Erases this browser's keys. */
  forget?(): Promise<Door>;
}

export interface Backend {
  kind: "local" | "server";
  home: Home;
  files: Files;
  history?: History;
  memory?: Memory;
  secrets?: Secrets;
  receipts?: Receipts;
  members?: Members;
  guide?: Guide;
  /** Drops the keys from memory. The page then reloads. */
  lock?(): Promise<void>;
}

// Overview

export type Standing = "in step" | "behind" | "needs you";

export interface Check {
  /** `kit`, `copies`, `remote NAME`, `conflicts`, `hermes` and the like choose the button beside the fix. */
  name: string;
  state: "ok" | "warning" | "failed";
  detail: string;
  fix?: string | null;
}

export interface Status {
  state: Standing;
  checks: Check[];
  /** The owner's fingerprint. */
  owner: string;
  device: string;
  has_kit: boolean;
  /** How many remotes are verified and in step. */
  copies: number;
  last_sync?: Time | null;
}

export interface Storage {
  bytes: number;
  /** The account's limit, on a server. */
  quota?: number | null;
}

export interface Home {
  /** Asked every few seconds, so it should be cheap. */
  status(): Promise<Status>;
  storage(): Promise<Storage>;
  /** Rejects unless every remote ends in step. */
  sync(): Promise<void>;
  doctor?(): Promise<Check[]>;
  /** Writes the kit to a new file in the user's home folder and answers with its path. The seed never reaches the page. */
  writeKit?(passphrase?: string): Promise<string>;
  /** `url` is a bucket, or a server, which may want an invitation. For a folder it rejects with the command to run. */
  addRemote?(name: string, url: string, invitation?: string): Promise<void>;
  installHermes?(): Promise<void>;
}

// Files

export interface Place {
  /** The agent, or the share, whose drive it is. Absent for the owner's own. */
  holder?: string;
  /** From the top of the drive, with no `/` at either end. The top is "". */
  path: string;
  version?: string;
}

/** A folder exists for as long as it holds a file. */
export interface Entry {
  path: string;
  kind: "file" | "folder";
  bytes: number;
  time: Time;
  version?: string;
  /** What made this version, and on which device. */
  change?: string;
  device?: string;
  /** Anything but null marks the entry as in conflict. */
  conflict?: unknown;
  /** Whether it is, or is in, a folder that others can open. */
  shared?: boolean;
}

export interface Files {
  /** The other drives that can be opened: each is a `holder`. */
  holders(): Promise<string[]>;
  /** A whole folder, in any order. Empty for a folder that does not exist. */
  list(folder: Place): Promise<Entry[]>;
  /** Files at any depth whose path holds `text`, in any case. The first thousand are enough. */
  search(folder: Place, text: string): Promise<Entry[]>;
  /** Over an existing file it adds a version. */
  upload(to: Place, file: File, transfer: Transfer): Promise<void>;
  /** Streams a file into the browser's downloads. */
  download(file: Place, transfer: Transfer): Promise<void>;
  /** For previews: at most the first `limit` bytes. */
  read(file: Place, limit: number, signal: AbortSignal): Promise<Blob>;
  /** `to` is the whole new path. Never over a file. */
  move(from: Place, to: string): Promise<void>;
  /** A file, or a folder with all in it. Versions are kept. */
  remove(item: Place): Promise<void>;
  /** The removed files at any depth. */
  removed(folder: Place): Promise<Entry[]>;
  /** Oldest first. */
  versions(file: Place): Promise<Entry[]>;
  /** Brings back what was removed, or the version named. */
  restore(item: Place): Promise<void>;
  /** Erases a removed file with every version, for good. */
  erase?(file: Place): Promise<void>;
  /** Invites a person, who is then approved under Agents. */
  share?(folder: Place, person: string, access: "read" | "write"): Promise<Invitation>;
}

export interface Point {
  path: string;
  version: string;
  time: Time;
  device: string;
  undo: boolean;
  made_here: boolean;
}

export interface Snapshot {
  id: string;
  time: Time;
  paths: string[];
  device: string;
  files: number;
  bytes: number;
  partial: boolean;
  label?: string | null;
  /** The agent whose machine made it. */
  agent?: string | null;
  /** Only snapshots of one shelf can be compared. */
  shelf?: number;
}

export interface Change {
  path: string;
  change: "added" | "removed" | "modified" | "attributes";
  /** The hunks of a unified diff, with secrets masked. */
  diff?: string | null;
}

/** Lists are oldest first. */
export interface History {
  points(holder: string): Promise<Point[]>;
  /** What changed from one version to another. Without `from`, all is new. */
  diffPoints(holder: string, from: string | undefined, to: string): Promise<Change[]>;
  restorePoint?(holder: string, version: string): Promise<void>;
  /** The owner's, Hermes's and each agent's. */
  snapshots(): Promise<Snapshot[]>;
  snapshotFiles(id: string): Promise<{ path: string; bytes: number }[]>;
  diffSnapshots?(from: string, to: string): Promise<Change[]>;
  /** Into a new folder in the user's home folder. Answers with its path. `only` is one of its files. */
  restoreSnapshot?(id: string, only?: string): Promise<string>;
}

// Memory

export type Trust = "operator" | "agent" | "external";

export interface Draft {
  text: string;
  /** Empty for none. */
  title: string;
  tags: string[];
  visibility: "private" | "public";
}

export interface Card extends Draft {
  id: string;
  trust: Trust;
  flagged: boolean;
  created_at: Time;
  score: number;
  agent?: string | null;
  scope?: string | null;
  sender?: string | null;
  conversation?: string | null;
  source?: string | null;
  conflicts?: string[];
  /** The name of the share that it comes from. Such a card cannot be changed. */
  shared?: string | null;
  /** Whether a remote holds it. Every card is remembered; one of `operator` trust is reviewed. */
  synced: boolean;
  /** Its number on the chain, once it is there. */
  minted?: number;
}

export interface CardFilter {
  /** Within the text, title or tags, in any case. */
  text?: string;
  tag?: string;
  trust?: Trust;
  flagged?: boolean;
}

export interface Memory {
  /** Newest first, about a hundred at a time. */
  list(filter: CardFilter, next?: string): Promise<Page<Card>>;
  /** With `operator` trust. */
  add(card: Draft): Promise<void>;
  /** What is left out stays. Reviewing a card is `{ trust: "operator" }`. */
  edit(id: string, changes: Partial<Draft> & { trust?: Trust }): Promise<void>;
  forget(id: string): Promise<void>;
  recall(query: string, limit: number): Promise<Card[]>;
  /** Cuts Markdown, text or HTML into cards and stores them, as `memory import` does. */
  importPage?(document: string): Promise<{ added: number; known: number; forgotten: number }>;
  /** `memory send` links. */
  links?: {
    /** Takes the whole link, and uses it up. */
    open(link: string): Promise<Review>;
    /** With `external` trust. */
    keep(cards: Draft[]): Promise<void>;
  };
  chain?: Chain;
}

export interface Chain {
  isConfigured: () => Promise<boolean>;
  /** As many of the cards that are not yet minted as one transaction holds. */
  prepare(withPublic: boolean): Promise<Batch>;
  /** Waits for the transaction's block, and marks its cards. It can be called again. */
  settle(batch: string, hash: string): Promise<Minted>;
}

export interface Batch {
  id: string;
  cards: Pick<Card, "id" | "title" | "text" | "tags">[];
  /** The ids of those that go out unsealed. */
  public: string[];
  /** Of the private cards. */
  readers: Review["readers"];
  /** Public cards that were left out. */
  held_back: number;
  /** Cards for a further batch. */
  remaining: number;
  notices: string[];
  gas: number;
  cost_text: string;
  warning: string;
  transaction: Transaction;
}

/** As `eth_sendTransaction` takes it, all in hex. */
export type Transaction = Record<"from" | "to" | "data" | "gas" | "gasPrice" | "chainId", string>;

export interface Minted {
  transaction: string;
  fee_text?: string | null;
}

/** A pack's card has `external` trust. */
export type GuideCard = Pick<Card, "id" | "text" | "trust" | "flagged" | "source"> & { title: string };

export interface Guide {
  ask(question: string, limit: number): Promise<GuideCard[]>;
}

export interface Review {
  cards: (Pick<Draft, "text" | "title" | "tags"> & { flagged: boolean })[];
  /** Who can read the cards once they are kept. */
  readers: { name: string; role: string }[];
}

// Secrets

export interface Secret {
  name: string;
  project?: string | null;
  placeholder: string;
  /** False for a plain setting. */
  masked: boolean;
  hosts: string[];
  ask: boolean;
  conflict?: boolean;
  /** Whether others can read it, and whether this value overrides theirs. */
  shared?: boolean;
  personal?: boolean;
  last_used?: Time | null;
}

export interface Captured {
  name: string;
  placeholder: string;
  kind: string;
  agent?: string | null;
  time: Time;
}

/** Values go in and never come out. A `label` is `NAME` or `project/NAME`. */
export interface Secrets {
  list(): Promise<Secret[]>;
  /** Without `value` the stored one stays, and no host can be added. */
  set?(label: string, edit: { value?: string; hosts: string[] }): Promise<void>;
  remove?(label: string): Promise<void>;
  captured?: {
    list(): Promise<Captured[]>;
    name(captured: string, label: string): Promise<void>;
    drop(captured: string): Promise<void>;
  };
}

// Receipts

export interface Receipt {
  index: number;
  device?: string | null;
  time: Time;
  event: string;
  agent?: string | null;
  tool?: string | null;
  path?: string | null;
  host?: string | null;
  sender?: string | null;
  decision?: "requested" | "allowed" | "refused" | null;
  rule?: string | null;
  programs?: string[];
  secrets?: string[];
  masked?: Record<string, number>;
  output?: { sha256: string; bytes: number } | null;
  exit?: number | null;
}

export interface ReceiptFilter {
  /** Within any name: event, agent, tool, path, host, rule, program, secret or masked label. In any case. */
  text?: string;
  /** Any of these. */
  events?: string[];
  /** Only receipts in which something was masked. */
  masked?: boolean;
  since?: Time;
}

export interface Tally {
  /** `YYYY-MM-DD`, in UTC. */
  day: string;
  /** Values masked. */
  masked: number;
  /** Refusals, and approvals that were refused. */
  refused: number;
}

export interface Anchor {
  remote: string;
  /** How many receipts the remote vouches for. */
  anchored: number;
  /** Why it could not be confirmed. */
  problem?: string | null;
}

export interface Receipts {
  /** Newest first, about a hundred at a time. */
  list(filter: ReceiptFilter, next?: string): Promise<Page<Receipt>>;
  /** The last `days` days. A day with nothing may be left out. */
  tally(days: number): Promise<Tally[]>;
  /** Rejects if a log does not verify. */
  verify(): Promise<{ entries: number }>;
  anchors(): Promise<Anchor[]>;
  /** The receipt for these bytes, or else for the same text with other line ends. */
  check(output: Blob): Promise<Receipt | null>;
}

// Agents

export type Role = "device" | "agent" | "reader" | "person";
export type Right = "read" | "add" | "delete" | "share";

/** What of the owner's an agent may read, beside its own spaces. */
export interface Reach {
  /** Whose secrets it may use. `global` names those outside any project. */
  projects: string[];
  /** Whether it recalls the owner's own cards. */
  memory: boolean;
}

export interface Member {
  id: string;
  name?: string | null;
  role: Role;
  added?: Time | null;
  revoked: boolean;
  this_device: boolean;
  rights: Right[];
  /** An agent's `Reach`. */
  projects?: string[] | null;
  memory?: boolean | null;
  /** When its lease ends. */
  expires?: Time | null;
}

export interface Invitation {
  /** Shown once. */
  code: string;
  expires?: Time | null;
}

/** An invitation that is not yet settled. */
export interface Pending {
  id: string;
  name: string;
  role: Role;
  expires?: Time | null;
  /** The joiner's, once it has asked. Only then can it be approved. */
  fingerprint?: string | null;
}

export interface Members {
  list(): Promise<Member[]>;
  /** Asked every few seconds while the page is open. */
  pending?(): Promise<Pending[]>;
  /** `leaseDays` is null for no end. A `device` is also how a browser is invited. */
  invite?(
    name: string,
    role: Exclude<Role, "person">,
    rights: Right[],
    leaseDays: number | null,
    reach: Reach,
  ): Promise<Invitation>;
  /** Asks for the owner's passkey, and first makes one if there is none. */
  approve?(pending: Pending): Promise<void>;
  decline?(pending: Pending): Promise<void>;
  setRights?(id: string, rights: Right[], reach: Reach): Promise<void>;
  renew?(id: string): Promise<void>;
  /** Answers with the secrets that the member could read, which are now to be rotated. */
  revoke?(id: string): Promise<string[]>;
}
