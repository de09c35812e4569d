import { Brain, ClipboardPaste, Link, Plus, SearchX, X } from "lucide-react";
import { useState } from "react";
import type { CardFilter, Memory as Store } from "../../backend/types";
import { useBackend, usePages, useSettled } from "../../data";
import { count } from "../../format";
import { Button } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { FilterSelect, SearchBox } from "../../parts/Fields";
import { PageHeader } from "../../parts/Layout";
import { LongList, More } from "../../parts/Long";
import { Answered, Empty, NeedsDaemon } from "../../parts/States";
import { href, useRoute } from "../../route";
import { CardView } from "./CardView";
import { AddDialog, PasteDialog } from "./dialogs";
import { MintButton } from "./Mint";
import { Recall } from "./Recall";
import { Receive } from "./Receive";

const KINDS = new Map<string, CardFilter>([
  ["All cards", {}],
  ["Reviewed", { trust: "operator" }],
  ["Written by an agent", { trust: "agent" }],
  ["From a page or file", { trust: "external" }],
  ["Flagged", { flagged: true }],
]);

export function Memory() {
  const { memory } = useBackend();
  const { section } = useRoute();
  if (!memory)
    return (
      <>
        <PageHeader title="Memory" />
        <NeedsDaemon what="Opening the cards" />
      </>
    );
  if (section === "receive") return <Receive links={memory.links} />;
  return (
    <>
      <PageHeader title="Memory" lead="What your agents remember, a card at a time.">
        <a className="button quiet" href={href("receive")}>
          <Link /> Open a link
        </a>
        {memory.chain && <MintButton chain={memory.chain} />}
        <Button icon={ClipboardPaste} onPress={() => show(<PasteDialog memory={memory} />)}>
          Paste a page
        </Button>
        <Button look="primary" icon={Plus} onPress={() => show(<AddDialog memory={memory} />)}>
          Add card
        </Button>
      </PageHeader>
      <div className="beside">
        <Recall memory={memory} />
        <Cards memory={memory} />
      </div>
    </>
  );
}

function Cards({ memory }: { memory: Store }) {
  const [typed, setTyped] = useState("");
  const [kind, setKind] = useState("All cards");
  const [tag, setTag] = useState<string>();
  const filter = { ...KINDS.get(kind), text: useSettled(typed) || undefined, tag };
  const cards = usePages(["cards", filter], (next) => memory.list(filter, next));

  const nothing = Object.values(filter).some(Boolean) ? (
    <Empty icon={SearchX} title="No card matches" />
  ) : (
    <Empty icon={Brain} title="Nothing is remembered yet">
      Write a card, or paste a page to have it cut into cards.
    </Empty>
  );
  return (
    <div className="stack">
      <div className="toolbar">
        <SearchBox label="Filter cards" value={typed} onChange={setTyped} />
        <FilterSelect
          label="Show"
          value={kind}
          onChange={setKind}
          options={Object.fromEntries([...KINDS.keys()].map((name) => [name, name]))}
        />
        {tag && (
          <Button icon={X} aria-label={`Stop filtering by #${tag}`} onPress={() => setTag(undefined)}>
            #{tag}
          </Button>
        )}
        <span className="muted small end">{cards.data?.total ? count(cards.data.total, "card") : ""}</span>
      </div>
      <Answered to={cards}>
        {({ items }) => (
          <>
            {items.length === 0 && !cards.hasNextPage && nothing}
            <LongList
              className="cards"
              label="Cards"
              items={items}
              keyOf={({ id, agent, shared }) => `${id} ${agent} ${shared}`}
              height={150}
            >
              {(card) => <CardView card={card} memory={memory} onTag={setTag} />}
            </LongList>
            <More of={cards} />
          </>
        )}
      </Answered>
    </div>
  );
}
