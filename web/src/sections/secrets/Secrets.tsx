import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus, SearchX, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Secret, Secrets as Vault } from "../../backend/types";
import { useBackend } from "../../data";
import { Button, CopyButton } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { SearchBox } from "../../parts/Fields";
import { PageHeader } from "../../parts/Layout";
import { LongTable } from "../../parts/Long";
import { Answered, Empty, NeedsDaemon } from "../../parts/States";
import { Badge, Name, When } from "../../parts/Text";
import { CapturedValues } from "./Captured";
import { labelOf, RemoveDialog, ReplaceDialog, SecretDialog } from "./dialogs";

const LEAD = "Your agents use these by name. A value that goes in never comes back to this page.";

export function Secrets() {
  const { secrets } = useBackend();
  return secrets ? (
    <Stored vault={secrets} />
  ) : (
    <>
      <PageHeader title="Secrets" lead={LEAD} />
      <NeedsDaemon what="Listing secrets" />
    </>
  );
}

function Stored({ vault }: { vault: Vault }) {
  const { set, captured } = vault;
  const secrets = useQuery({ queryKey: ["secrets"], queryFn: vault.list });
  return (
    <>
      <PageHeader title="Secrets" lead={LEAD}>
        {set && (
          <Button look="primary" icon={Plus} onPress={() => show(<SecretDialog set={set} />)}>
            Add secret
          </Button>
        )}
      </PageHeader>
      {!set && <NeedsDaemon what="Adding or replacing a secret" />}
      {captured && <CapturedValues captured={captured} />}
      <Answered to={secrets}>
        {(secrets) =>
          secrets.length > 0 ? (
            <Table secrets={secrets} vault={vault} />
          ) : (
            <Empty icon={KeyRound} title="No secret yet">
              Add one here, or a whole file with <code>tacita secret import .env</code>.
            </Empty>
          )
        }
      </Answered>
      {set && !captured && <NeedsDaemon what="Naming captured values" />}
    </>
  );
}

function Table({ secrets, vault }: { secrets: Secret[]; vault: Vault }) {
  const [typed, setTyped] = useState("");
  const search = typed.trim().toLowerCase();
  const shown = secrets.filter((secret) =>
    [labelOf(secret), ...secret.hosts].some((text) => text.toLowerCase().includes(search)),
  );
  const head = (
    <>
      <th>Name</th>
      <th className="optional">Hosts</th>
      <th className="date optional">Last used</th>
      <th className="actions many">
        <span className="unseen">Actions</span>
      </th>
    </>
  );
  return (
    <>
      <div className="toolbar">
        <SearchBox label="Filter by name or host" value={typed} onChange={setTyped} />
      </div>
      {shown.length === 0 ? (
        <Empty icon={SearchX} title="No secret matches" />
      ) : (
        <LongTable label="Stored" items={shown} keyOf={labelOf} height={49} head={head}>
          {(secret) => <Cells secret={secret} vault={vault} />}
        </LongTable>
      )}
    </>
  );
}

function Cells({ secret, vault: { set, remove } }: { secret: Secret; vault: Vault }) {
  const label = labelOf(secret);
  const hosts = secret.hosts.length > 0 ? <Name>{secret.hosts.join(", ")}</Name> : "No host";
  const used = secret.last_used ? <When time={secret.last_used} /> : "never";
  return (
    <>
      <td>
        <div className="row wrap tight">
          <span className="mono strong">
            <Name>{label}</Name>
          </span>
          {!secret.masked && <Badge>Plain setting</Badge>}
          {secret.shared && <Badge>Shared</Badge>}
          {secret.personal && <Badge>Your own value</Badge>}
          {secret.ask && <Badge>Asks first</Badge>}
          {secret.conflict && <Badge tone="warn">Conflict</Badge>}
        </div>
        <p className="muted small instead">
          {hosts} · last used {used}
        </p>
      </td>
      <td className="optional muted">{hosts}</td>
      <td className="date optional">{used}</td>
      <td className="actions many">
        {set && (
          <Button aria-label={`Replace ${label}`} onPress={() => show(<ReplaceDialog secret={secret} set={set} />)}>
            Replace
          </Button>
        )}
        <CopyButton look="quiet" text={secret.placeholder} aria-label={`Copy the placeholder of ${label}`} />
        {remove && (
          <Button
            look="quiet"
            icon={Trash2}
            aria-label={`Remove ${label}`}
            onPress={() => show(<RemoveDialog secret={secret} remove={remove} />)}
          />
        )}
      </td>
    </>
  );
}
