// Questions about Tacita, answered from its manual. It opens over any section.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { BookOpen } from "lucide-react";
import { useState } from "react";
import type { Guide, GuideCard } from "../../backend/types";
import { useSettled } from "../../data";
import { undisguised } from "../../format";
import { Button } from "../../parts/Button";
import { Dialog, show } from "../../parts/Dialog";
import { Field } from "../../parts/Fields";
import { Answered } from "../../parts/States";
import { Badge } from "../../parts/Text";
import { Flagged } from "../memory/CardView";
import { Prose } from "./Prose";

const BEST = 3;

export function GuideButton({ guide }: { guide: Guide }) {
  return (
    <Button icon={BookOpen} onPress={() => show(<GuideDialog guide={guide} />)}>
      Guide
    </Button>
  );
}

function GuideDialog({ guide }: { guide: Guide }) {
  const [typed, setTyped] = useState("");
  const question = useSettled(typed);
  const answer = useQuery({
    queryKey: ["guide", question],
    queryFn: () => guide.ask(question, BEST),
    enabled: question !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Dialog title="Guide" wide>
      <Field
        label="Ask about Tacita"
        hint="In your own words. The manual answers, and the question stays on this machine."
        placeholder="How do I get my files back?"
        autoFocus
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      {question && (
        <Answered to={answer}>
          {(cards) => (
            <>
              <p role="status" className="muted">
                {cards.length === 0 ? "The guide has nothing on that. Try other words." : "Best first."}
              </p>
              {cards.map((card, index) => (
                <Answer key={`${index} ${card.id}`} card={card} />
              ))}
            </>
          )}
        </Answered>
      )}
    </Dialog>
  );
}

function Answer({ card: { title, text, source, trust, flagged } }: { card: GuideCard }) {
  return (
    <article className="card prose">
      <h3 dir="auto">{undisguised(title)}</h3>
      <div className="row wrap tight">
        {trust === "external" ? <Badge tone="warn">Not from the manual</Badge> : <Badge>Manual</Badge>}
        {flagged && <Flagged />}
        <span className="muted small">{source}</span>
      </div>
      <Prose>{undisguised(text)}</Prose>
    </article>
  );
}
