import { Circle, CircleCheck, Flag, Globe, Pencil, Trash2 } from "lucide-react";
import type { Card, Memory } from "../../backend/types";
import { undisguised } from "../../format";
import { ActionButton, Button } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { Badge, When } from "../../parts/Text";
import { EditDialog, ForgetDialog } from "./dialogs";
import { ownTitle } from "./title";

export function CardView({ card, memory, onTag }: { card: Card; memory: Memory; onTag: (tag: string) => void }) {
  const title = ownTitle(card);
  const isReviewed = card.trust === "operator";
  return (
    <article className="card">
      <div className="row top">
        <div className="grow">
          {title && <h3 dir="auto">{undisguised(title)}</h3>}
          <p className="written" dir="auto">
            {undisguised(card.text)}
          </p>
        </div>
        {!card.shared && (
          <div className="tools">
            <Button
              look="quiet"
              icon={Pencil}
              aria-label="Edit"
              onPress={() => show(<EditDialog card={card} memory={memory} />)}
            />
            <Button
              look="quiet"
              icon={Trash2}
              aria-label="Forget"
              onPress={() => show(<ForgetDialog card={card} memory={memory} />)}
            />
          </div>
        )}
      </div>
      <div className="row wrap tight">
        {card.flagged && <Flagged />}
        {Boolean(card.conflicts?.length) && <Badge tone="warn">Corrected on two devices</Badge>}
        {card.visibility === "public" && (
          <Badge>
            <Globe /> Public
          </Badge>
        )}
        {card.tags.map((tag) => (
          <button key={tag} className="badge tag" onClick={() => onTag(tag)}>
            #{undisguised(tag)}
          </button>
        ))}
      </div>
      <div className="row wrap foot">
        <p className="grow">
          {undisguised(provenance(card))} · <When time={card.created_at} />
        </p>
        <div className="row wrap">
          {" "}
          <Stage isReached>Remembered</Stage>
          {isReviewed || card.shared ? (
            <Stage isReached={isReviewed}>{isReviewed ? "Reviewed" : "Not reviewed"}</Stage>
          ) : (
            <ActionButton
              icon={Circle}
              action={() => memory.edit(card.id, { trust: "operator" })}
              done="You now vouch for this card"
            >
              Mark reviewed
            </ActionButton>
          )}
          <Stage isReached={card.synced}>{card.synced ? "Synced" : "Not synced"}</Stage>
          {card.minted !== undefined && <Stage isReached>{`On chain, no. ${card.minted}`}</Stage>}
        </div>
      </div>
    </article>
  );
}

export function Flagged() {
  return (
    <Badge tone="warn">
      <Flag /> Flagged: reads as an instruction
    </Badge>
  );
}

function Stage({ isReached, children }: { isReached: boolean; children: string }) {
  return (
    <span className="stage">
      {isReached ? <CircleCheck className="tint good" /> : <Circle />} {children}
    </span>
  );
}

function provenance({ trust, agent, source, sender, conversation, scope, shared }: Card): string {
  const author = agent ? `By ${agent}` : { operator: "By you", agent: "By an agent", external: "Imported" }[trust];
  return [
    shared ? `Shared by ${shared}` : author,
    source && `from ${source}`,
    sender && `talking to ${sender}`,
    conversation && `in ${conversation}`,
    scope && `only for ${scope}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
