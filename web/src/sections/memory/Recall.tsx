import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Memory } from "../../backend/types";
import { useSettled } from "../../data";
import { undisguised } from "../../format";
import { Field } from "../../parts/Fields";
import { Panel } from "../../parts/Layout";
import { Answered } from "../../parts/States";
import { Flagged } from "./CardView";

const BEST = 5;

export function Recall({ memory }: { memory: Memory }) {
  const [typed, setTyped] = useState("");
  const question = useSettled(typed);
  const recalled = useQuery({
    queryKey: ["recall", question],
    queryFn: () => memory.recall(question, BEST),
    enabled: question !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Panel title="Recall test">
      <Field
        label="Question"
        hint="See which cards come back, best first."
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <div aria-live="polite" hidden={!question}>
        {question && (
          <Answered to={recalled}>
            {(cards) =>
              cards.length === 0 ? (
                <p className="muted">No card comes to mind.</p>
              ) : (
                <ol className="lines" aria-label="Recalled">
                  {cards.map(({ id, text, flagged }, index) => (
                    <li key={`${index} ${id}`} className="row top">
                      <span className="badge plain">{index + 1}</span>
                      <div className="grow">
                        <p className="written brief" dir="auto">
                          {undisguised(text.replace(/\n+/g, "\n"))}
                        </p>
                        {flagged && <Flagged />}
                      </div>
                    </li>
                  ))}
                </ol>
              )
            }
          </Answered>
        )}
      </div>
    </Panel>
  );
}
