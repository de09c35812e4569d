// What a page shows in place of its content.

import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Laptop, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Failure } from "../backend/failure";
import { useOutage } from "../data";
import { Button } from "./Button";
import { FailureText } from "./Text";

export type Answer<T> = Pick<UseQueryResult<T>, "data" | "error"> & { refetch: () => Promise<unknown> };

/** Draws an answer once it is there. A dropped connection, which the shell reports, leaves the last one standing. */
export function Answered<T>({ to, children }: { to: Answer<T>; children: (answer: T) => ReactNode }) {
  const failure = to.error && Failure.from(to.error);
  const outage = useOutage();
  if (to.data !== undefined && (!failure || failure.kind === "unreachable")) return children(to.data);
  if (!failure) return <Loading />;
  if (failure.kind === "unreachable" && outage) return <p className="muted">This shows once the connection is back.</p>;
  if (failure.kind === "needs_daemon") return <NeedsDaemon />;
  return <Problem failure={failure} retry={() => void to.refetch()} />;
}

export function Loading() {
  return (
    <div className="loading" role="progressbar" aria-label="Loading">
      <div />
      <div />
      <div />
    </div>
  );
}

export function Problem({ failure, retry }: { failure: Failure; retry?: () => void }) {
  return (
    <div className="notice bad" role="alert">
      <CircleAlert />
      <FailureText failure={failure} />
      {retry && <Button onPress={retry}>Try again</Button>}
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <p className="strong">{title}</p>
      {children && <p>{children}</p>}
    </div>
  );
}

export function NeedsDaemon({ what = "This" }: { what?: string }) {
  return (
    <div className="notice plain">
      <Laptop />
      <p>
        {what} needs the local daemon. Run <code>tacita ui</code> on one of your devices.
      </p>
    </div>
  );
}
