import type { ReactNode } from "react";
import type { Failure } from "../backend/failure";
import type { Time } from "../backend/types";
import { capital, moment, relative, undisguised } from "../format";

export type Tone = "good" | "warn" | "bad" | "plain";

/** A message of Tacita's, in which backticks mark commands. */
export function Sentence({ children }: { children: string }) {
  const parts = capital(children).split("`");
  return parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function FailureText({ failure }: { failure: Failure }) {
  return (
    <div className="grow">
      <p className="strong">
        <Sentence>{failure.message}</Sentence>
      </p>
      <p>
        <Sentence>{failure.nextStep}</Sentence>
      </p>
    </div>
  );
}

/** A name that somebody else may have chosen. */
export function Name({ children }: { children: string }) {
  return <bdi>{undisguised(children)}</bdi>;
}

export function When({ time }: { time: Time }) {
  return (
    <time dateTime={time} title={moment(time)}>
      {relative(time)}
    </time>
  );
}

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}
