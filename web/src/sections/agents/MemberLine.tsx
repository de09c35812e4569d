import type { Member, Members, Time } from "../../backend/types";
import { daysUntil } from "../../format";
import { ActionButton, Button } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { Badge, Name, When } from "../../parts/Text";
import { RevokeDialog, RightsDialog } from "./dialogs";
import { nameOf, ROLES } from "./roles";

const WARNING_DAYS = 7;
const LIST = new Intl.ListFormat("en");

export function MemberLine({ member, members: { setRights, renew, revoke } }: { member: Member; members: Members }) {
  const { id, role, rights, projects, memory, added, expires, revoked, this_device } = member;
  const { icon: Icon } = ROLES[role];
  const may = role === "device" ? "May do everything" : `May ${LIST.format(rights) || "do nothing"}`;
  const reach = [memory && "recalls your cards", projects?.length && `uses the secrets of ${LIST.format(projects)}`];
  return (
    <li className="row wrap">
      <span className={revoked ? "emblem plain" : "emblem good"}>
        <Icon />
      </span>
      <div className="grow">
        <p className="row wrap tight">
          <span className="strong">
            <Name>{nameOf(member)}</Name>
          </span>
          {this_device && <Badge>This device</Badge>}
          {revoked ? <Badge tone="bad">Revoked</Badge> : expires && <Lease ends={expires} />}
        </p>
        <p className="muted small">
          {!revoked && [may, ...reach].filter(Boolean).map((part) => `${part} · `)}
          {added && (
            <>
              joined <When time={added} /> ·{" "}
            </>
          )}
          <span className="mono" title={id}>
            {id.slice(0, 12)}
          </span>
        </p>
      </div>
      {!revoked && !this_device && (
        <div className="row tight">
          {setRights && role === "agent" && (
            <Button onPress={() => show(<RightsDialog member={member} setRights={setRights} />)}>Rights</Button>
          )}
          {renew && expires && (
            <ActionButton action={() => renew(id)} done="Lease renewed">
              Renew
            </ActionButton>
          )}
          {revoke && <Button onPress={() => show(<RevokeDialog member={member} revoke={revoke} />)}>Revoke</Button>}
        </div>
      )}
    </li>
  );
}

function Lease({ ends }: { ends: Time }) {
  const days = daysUntil(ends);
  return (
    <Badge tone={days < 0 ? "bad" : days < WARNING_DAYS ? "warn" : "plain"}>
      <span>
        Lease {days < 0 ? "ended" : "ends"} <When time={ends} />
      </span>
    </Badge>
  );
}
