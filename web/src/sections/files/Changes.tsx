import { useQuery } from "@tanstack/react-query";
import { Equal } from "lucide-react";
import type { Change } from "../../backend/types";
import { COSTLY } from "../../data";
import { capital, number } from "../../format";
import { Dialog } from "../../parts/Dialog";
import { Answered, Empty } from "../../parts/States";
import { Badge, Name } from "../../parts/Text";

const MOST_SHOWN = 300;
const TONES = { added: "good", removed: "bad", modified: "warn", attributes: "plain" } as const;

export function ChangesDialog({ id, lead, ask }: { id: string; lead: string; ask: () => Promise<Change[]> }) {
  const changes = useQuery({ queryKey: ["changes", id], queryFn: ask, ...COSTLY, gcTime: 0 });
  return (
    <Dialog wide title="Changes">
      <p className="muted">{lead}</p>
      <Answered to={changes}>
        {(changes) => (
          <>
            {changes.length === 0 && <Empty icon={Equal} title="Nothing differs" />}
            {changes.slice(0, MOST_SHOWN).map(({ path, change, diff }) => (
              <div key={path} className="change">
                <p className="row">
                  <span className="grow mono">
                    <Name>{path}</Name>
                  </span>{" "}
                  <Badge tone={TONES[change]}>{capital(change)}</Badge>
                </p>
                {diff && (
                  <pre>
                    {diff
                      .trimEnd()
                      .split("\n")
                      .map((line, index) => (
                        <Line key={index} line={line} />
                      ))}
                  </pre>
                )}
              </div>
            ))}
            {changes.length > MOST_SHOWN && <p className="muted">And {number(changes.length - MOST_SHOWN)} more.</p>}
          </>
        )}
      </Answered>
    </Dialog>
  );
}

function Line({ line }: { line: string }) {
  if (line.startsWith("+")) return <ins>{line}</ins>;
  if (line.startsWith("-")) return <del>{line}</del>;
  return <span className={line.startsWith("@@") ? "muted" : undefined}>{line || " "}</span>;
}
