// Puts the cards that are not yet there on the chain, by one approval in the browser's wallet.

import { useQuery } from "@tanstack/react-query";
import { Blocks, Globe, TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { Batch, Chain, Minted } from "../../backend/types";
import { COSTLY } from "../../data";
import { count, number, undisguised } from "../../format";
import { Button } from "../../parts/Button";
import { closeDialog, Dialog, NewsDialog, show } from "../../parts/Dialog";
import { Choice } from "../../parts/Fields";
import { Form } from "../../parts/Form";
import { Answered } from "../../parts/States";
import { Badge, Name, Sentence } from "../../parts/Text";
import { approve } from "./wallet";

/** A transaction that the wallet has sent. From then on it is only looked for, never sent again. */
interface Sent {
  batch: Batch;
  hash: string;
}

/** A public card's title and tags are published too. */
const inFull = ({ title, text, tags }: Batch["cards"][number]) =>
  [title !== text && title, text, tags.map((tag) => `#${tag}`).join(" ")].filter(Boolean).join("\n");

/** Nothing, until a chain is configured. */
export function MintButton({ chain }: { chain: Chain }) {
  const isConfigured = useQuery({ queryKey: ["chain"], queryFn: chain.isConfigured }).data;
  if (!isConfigured) return null;
  return (
    <Button icon={Blocks} onPress={() => show(<MintDialog chain={chain} />)}>
      Mint
    </Button>
  );
}

function MintDialog({ chain }: { chain: Chain }) {
  const [withPublic, setWithPublic] = useState(false);
  const [isAsking, setAsking] = useState(false);
  const [sent, setSent] = useState<Sent>();
  const prepared = useQuery({
    queryKey: ["batch", withPublic],
    queryFn: () => chain.prepare(withPublic),
    enabled: !sent && !isAsking,
    gcTime: 0,
    ...COSTLY,
  });

  function askWallet({ transaction }: Batch) {
    setAsking(true);
    return approve(transaction).catch((refusal: Error) => {
      setAsking(false);
      throw refusal;
    });
  }

  async function mint(batch: Batch) {
    const hash = sent?.hash ?? (await askWallet(batch));
    setSent({ batch, hash });
    show(<MintedDialog minted={await chain.settle(batch.id, hash)} batch={batch} />);
  }

  return (
    <Dialog title="Mint cards" wide>
      {(withPublic || prepared.error || Boolean(prepared.data?.held_back)) && (
        <Choice
          type="checkbox"
          label="Publish the public cards too"
          hint="They are not encrypted: anyone can read them, for ever."
          checked={withPublic}
          disabled={isAsking || sent !== undefined}
          onChange={(event) => setWithPublic(event.target.checked)}
        />
      )}
      <Answered to={sent ? { ...prepared, data: sent.batch, error: null } : prepared}>
        {(batch) => (
          <Form
            submit={sent ? "Look for it again" : "Approve in wallet"}
            onSubmit={() => mint(batch)}
            beside={<Button onPress={closeDialog}>{sent ? "Close" : "Cancel"}</Button>}
          >
            <Review batch={batch} />
            {sent && (
              <p role="status">
                Sent as <code>{sent.hash}</code>. Once it is in a block, <code>tacita chain sync</code> finds it too.
              </p>
            )}
          </Form>
        )}
      </Answered>
    </Dialog>
  );
}

function Review({ batch }: { batch: Batch }) {
  const { cards, readers, held_back, notices, cost_text, gas, warning } = batch;
  const unsealed = new Set(batch.public);
  const published = unsealed.size;
  return (
    <>
      <h3>{count(cards.length, "card")}</h3>
      <ul className="lines scrolling" aria-label="Cards to mint" tabIndex={0}>
        {cards.map((card, index) => (
          <li key={`${index} ${card.id}`} className="row top">
            <p className="written grow" dir="auto">
              {undisguised(unsealed.has(card.id) ? inFull(card) : card.text)}
            </p>
            {unsealed.has(card.id) && (
              <Badge tone="warn">
                <Globe /> Public
              </Badge>
            )}
          </li>
        ))}
      </ul>
      {held_back > 0 && <p className="muted">Left out: {count(held_back, "public card")}.</p>}
      <h3>Who can read them</h3>
      <ul className="readers" aria-label="Readers">
        {published < cards.length && <li>Whoever has your recovery kit</li>}
        {published < cards.length &&
          readers.map(({ name, role }, index) => (
            <li key={index}>
              <Name>{name}</Name> <Badge>{role}</Badge>
            </li>
          ))}
        {published > 0 && (
          <li>
            Anyone <Badge tone="warn">{count(published, "public card")}</Badge>
          </li>
        )}
      </ul>
      <h3>Estimated cost</h3>
      <p>
        {cost_text} <span className="muted">for {number(gas)} gas</span>
      </p>
      {[...notices, warning].map((notice) => (
        <div key={notice} className="notice warn">
          <TriangleAlert />
          <p>
            <Sentence>{notice}</Sentence>
          </p>
        </div>
      ))}
    </>
  );
}

function MintedDialog({ minted, batch: { cards, remaining } }: { minted: Minted; batch: Batch }) {
  return (
    <NewsDialog title={`Minted ${count(cards.length, "card")}`}>
      {minted.fee_text && <p>The fee was {minted.fee_text}.</p>}
      <p>
        Transaction <code>{minted.transaction}</code>
      </p>
      {remaining > 0 && <p>{count(remaining, "card")} did not fit. Mint again for those.</p>}
    </NewsDialog>
  );
}
