import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, CircleX } from "lucide-react";
import type { Check, Status } from "../../backend/types";
import { COSTLY, useBackend, useStatus, useStorage } from "../../data";
import { capital, count, number, size } from "../../format";
import { Button, CopyButton } from "../../parts/Button";
import { PageHeader, Panel } from "../../parts/Layout";
import { Answered, NeedsDaemon } from "../../parts/States";
import { Name, Sentence, When } from "../../parts/Text";
import { FirstRun } from "./FirstRun";
import { Fix, SyncButton } from "./Fix";
import { STANDINGS } from "./standings";

export function Overview() {
  const { home, kind } = useBackend();
  const status = useStatus();
  const doctor = useQuery({ queryKey: ["doctor"], queryFn: async () => (await home.doctor?.()) ?? [], ...COSTLY });
  const again = home.doctor && (
    <Button look="quiet" isPending={doctor.isFetching} onPress={() => void doctor.refetch()}>
      Check again
    </Button>
  );
  // The doctor repeats the checks of the status.
  const isNew = ({ name }: Check) => !status.data?.checks.some((check) => check.name === name);
  return (
    <>
      <PageHeader title="Overview" />
      <Answered to={status}>
        {(status) => (
          <>
            <Headline status={status} />
            {kind === "local" && doctor.data && <FirstRun status={status} checks={doctor.data} />}
            <Panel title="Status">
              <Checks checks={status.checks} />
            </Panel>
          </>
        )}
      </Answered>
      <Panel title="Doctor" tools={again}>
        {home.doctor ? (
          <Answered to={doctor}>{(checks) => <Checks checks={checks.filter(isNew)} />}</Answered>
        ) : (
          <NeedsDaemon what="Checking a machine and its agents" />
        )}
      </Panel>
    </>
  );
}

function Headline({ status }: { status: Status }) {
  const { word, tone, icon: Icon, means } = STANDINGS[status.state];
  const storage = useStorage().data;
  return (
    <section className="panel headline" aria-label="Summary">
      <div className="row wrap">
        <span className={`emblem large ${tone}`}>
          <Icon />
        </span>
        <div className="grow">
          <h2>{word}</h2>
          <p className="muted">{means}</p>
        </div>
        {status.last_sync && status.state === "in step" && <SyncButton />}
      </div>
      <dl className="figures">
        <div>
          <dt>Storage used</dt>
          <dd>
            {storage ? size(storage.bytes) : "…"}
            {storage?.quota ? <small className="muted"> of {size(storage.quota)}</small> : null}
          </dd>
        </div>
        <div>
          <dt>Verified copies</dt>
          <dd>{number(status.copies)}</dd>
        </div>
        <div>
          <dt>Last sync</dt>
          <dd>{status.last_sync ? <When time={status.last_sync} /> : "never"}</dd>
        </div>
        <div>
          <dt>This device</dt>
          <dd>
            <Name>{status.device}</Name>
          </dd>
        </div>
      </dl>
      <div className="row muted small">
        Owner <code className="clip">{status.owner}</code>
        <CopyButton look="quiet" text={status.owner} aria-label="Copy the owner's fingerprint" />
      </div>
    </section>
  );
}

const HEALTH = {
  failed: { rank: 0, icon: CircleX, tone: "bad", word: "Failed" },
  warning: { rank: 1, icon: CircleAlert, tone: "warn", word: "Warning" },
  ok: { rank: 2, icon: CircleCheck, tone: "good", word: "Fine" },
} as const;

function Checks({ checks }: { checks: Check[] }) {
  const worstFirst = checks.toSorted((a, b) => HEALTH[a.state].rank - HEALTH[b.state].rank);
  return (
    <ul className="lines" aria-label={count(checks.length, "check")}>
      {worstFirst.map((check) => {
        const { icon: Icon, tone, word } = HEALTH[check.state];
        return (
          <li key={check.name + check.detail} className="check">
            <Icon className={`tint ${tone}`} role="img" aria-label={word} />
            <p className="strong">{capital(check.name)}</p>
            <div>
              <p>
                <Sentence>{check.detail}</Sentence>
              </p>
              {check.fix && (
                <p className="muted">
                  <Sentence>{check.fix}</Sentence>
                </p>
              )}
            </div>
            {check.state !== "ok" && <Fix check={check} />}
          </li>
        );
      })}
    </ul>
  );
}
