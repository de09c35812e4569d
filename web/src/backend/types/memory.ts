import type { Page, Time } from "./common";

type Trust = "operator" | "agent" | "external";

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
