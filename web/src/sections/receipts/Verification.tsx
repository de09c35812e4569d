import { useQuery } from "@tanstack/react-query";
import { Anchor as AnchorIcon, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { Receipts } from "../../backend/types";
import { COSTLY } from "../../data";
import { count } from "../../format";
import { Button } from "../../parts/Button";
import { Panel } from "../../parts/Layout";
import { Answered } from "../../parts/States";
import { Name, Sentence, type Tone } from "../../parts/Text";

export function Verification({ receipts }: { receipts: Receipts }) {
  const verified = useQuery({ queryKey: ["verified"], queryFn: receipts.verify, ...COSTLY, staleTime: 0 });
  const anchors = useQuery({ queryKey: ["anchors"], queryFn: receipts.anchors, ...COSTLY, staleTime: 0 });
  const verifyAgain = () => void Promise.all([verified.refetch(), anchors.refetch()]);
  const again = (
    <Button look="quiet" isPending={verified.isFetching || anchors.isFetching} onPress={verifyAgain}>
      Verify again
    </Button>
  );
  return (
    <Panel title="Verification" tools={again}>
      <Answered to={verified}>
        {({ entries }) => (
          <Finding tone="good" icon={<ShieldCheck />} title="Verified">
            {count(entries, "receipt")}, signed and unaltered.
          </Finding>
        )}
      </Answered>
      <Answered to={anchors}>
        {(anchors) =>
          anchors.length === 0 ? (
            <Finding tone="warn" icon={<AnchorIcon />} title="Not anchored">
              Only a remote can show that the whole log was put back to an earlier state.
            </Finding>
          ) : (
            anchors.map(({ remote, anchored, problem }) => (
              <Finding
                key={remote}
                tone={problem ? "warn" : "good"}
                icon={<AnchorIcon />}
                title={
                  <>
                    {problem ? "Not confirmed" : "Anchored"} on <Name>{remote}</Name>
                  </>
                }
              >
                {problem ? <Sentence>{problem}</Sentence> : `It vouches for ${count(anchored, "receipt")}.`}
              </Finding>
            ))
          )
        }
      </Answered>
    </Panel>
  );
}

function Finding({
  tone,
  icon,
  title,
  children,
}: {
  tone: Tone;
  icon: ReactNode;
  title: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="row top">
      <span className={`emblem ${tone}`}>{icon}</span>
      <div className="grow">
        <p className="strong">{title}</p>
        <p className="muted">{children}</p>
      </div>
    </div>
  );
}
