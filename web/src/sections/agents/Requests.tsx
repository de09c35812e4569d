import { useQuery } from "@tanstack/react-query";
import type { Members, Pending } from "../../backend/types";
import { ActionButton, Button } from "../../parts/Button";
import { FormDialog, show } from "../../parts/Dialog";
import { Panel } from "../../parts/Layout";
import { Answered } from "../../parts/States";
import { Badge, Name, When } from "../../parts/Text";
import { ROLES } from "./roles";

/** Invitations that are not yet settled. Nothing is drawn while there are none. */
export function Requests({ members, ask }: { members: Members; ask: () => Promise<Pending[]> }) {
  const pending = useQuery({ queryKey: ["pending"], queryFn: ask, refetchInterval: 3000 });
  // A query with no answer yet drops its error at each new try, which would make the panel flicker.
  if (!pending.isFetched || pending.data?.length === 0) return null;
  return (
    <Panel title="Waiting">
      <Answered to={pending}>
        {(pending) => (
          <ul className="lines">
            {pending.map((one) => (
              <Request key={one.id} pending={one} members={members} />
            ))}
          </ul>
        )}
      </Answered>
    </Panel>
  );
}

function Request({ pending, members: { approve, decline } }: { pending: Pending; members: Members }) {
  const { name, role, fingerprint, expires } = pending;
  const { icon: Icon } = ROLES[role];
  const approval = approve && fingerprint && (
    <FormDialog
      title={`Approve ${name}?`}
      submit="Approve with a passkey"
      onSubmit={() => approve(pending).then(() => "Approved")}
    >
      <p>Go on only if the joining {role} shows this number.</p>
      <output className="code short" aria-label="Confirmation">
        {fingerprint}
      </output>
      {role === "device" && <p className="notice warn">A device can read and change everything.</p>}
    </FormDialog>
  );
  return (
    <li className="row wrap">
      <span className={fingerprint ? "emblem warn" : "emblem plain"}>
        <Icon />
      </span>
      <div className="grow">
        <p className="row wrap tight">
          <span className="strong">
            <Name>{name}</Name>
          </span>{" "}
          <Badge>{role}</Badge>
        </p>
        <p className="muted small">
          {fingerprint ? "Asks to join" : "The code has not been used yet"}
          {expires && (
            <>
              {" "}
              · ends <When time={expires} />
            </>
          )}
        </p>
      </div>
      <div className="row tight">
        {" "}
        {approval && (
          <Button look="primary" onPress={() => show(approval)}>
            Approve
          </Button>
        )}
        {decline && (
          <ActionButton action={() => decline(pending)} done="The code no longer works">
            {fingerprint ? "Decline" : "Withdraw"}
          </ActionButton>
        )}
      </div>
    </li>
  );
}
