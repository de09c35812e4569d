import { Download, Upload, X } from "lucide-react";
import { useSyncExternalStore } from "react";
import { ProgressBar } from "react-aria-components";
import { Failure } from "../../backend/failure";
import { count, number, size } from "../../format";
import { Button } from "../../parts/Button";
import { Problem } from "../../parts/States";
import { Name } from "../../parts/Text";
import { cancel, retry, shownJobs, type Job } from "./transfers";

const SHOWN = 20;

export function TransferPanel() {
  const jobs = useSyncExternalStore(shownJobs.subscribe, shownJobs.get);
  if (jobs.length === 0) return null;
  const failed = jobs.filter((job) => job.state instanceof Failure);
  const active = jobs.filter((job) => !(job.state instanceof Failure));
  const title = [
    active.length > 0 && `${count(active.length, "file")} to go`,
    failed.length > 0 && `${number(failed.length)} failed`,
  ];
  return (
    <section className="transfers panel raised" aria-label="Transfers">
      <div className="row">
        <h2 className="grow">{title.filter(Boolean).join(", ")}</h2>
        {failed.length > 0 && <Button onPress={() => failed.forEach(retry)}>Retry</Button>}
        {jobs.length > 1 && (
          <Button look="quiet" onPress={() => jobs.forEach(cancel)}>
            Cancel all
          </Button>
        )}
      </div>
      <ul className="stack">
        {[...active.slice(0, SHOWN), ...failed.slice(0, SHOWN)].map((job) => (
          <Line key={job.id} job={job} />
        ))}
      </ul>
    </section>
  );
}

function Line({ job }: { job: Job }) {
  const { name, direction, done, bytes, state } = job;
  return (
    <li>
      <div className="row">
        {direction === "up" ? <Upload /> : <Download />}
        <span className="grow clip">
          <Name>{name}</Name>
        </span>
        <span className="muted small">
          {done > 0 && !(state instanceof Failure) && `${size(done)} of `}
          {size(bytes)}
        </span>
        <Button look="quiet" icon={X} aria-label={`Cancel ${name}`} onPress={() => cancel(job)} />
      </div>
      {state instanceof Failure ? (
        <Problem failure={state} />
      ) : (
        <ProgressBar className="bar" aria-label={name} value={done} maxValue={Math.max(bytes, 1)}>
          {({ percentage }) => <div style={{ width: `${percentage}%` }} />}
        </ProgressBar>
      )}
    </li>
  );
}
