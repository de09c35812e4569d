import type { Member, Members, Right, Role } from "../../backend/types";
import { CodeDialog } from "../../parts/Code";
import { FormDialog, NewsDialog } from "../../parts/Dialog";
import { Field, Select } from "../../parts/Fields";
import type { Filled } from "../../parts/Form";
import { Name } from "../../parts/Text";
import { reachOf, RightsFields, rightsOf } from "./Rights";
import { nameOf } from "./roles";

type Offered<K extends keyof Members> = Required<Pick<Members, K>>;

const EVERY_RIGHT: Right[] = ["read", "add", "delete", "share"];

const LEASES = { "7": "7 days", "30": "30 days", "90": "90 days", "365": "A year", none: "No end" };

export function InviteDialog({ role, invite }: { role: Exclude<Role, "person"> } & Offered<"invite">) {
  async function submit(filled: Filled) {
    const name = filled.text("name");
    const rights = role === "device" ? EVERY_RIGHT : rightsOf(filled);
    const invitation = await invite(name, role, rights, Number(filled.text("lease")) || null, reachOf(filled));
    return { next: <CodeDialog name={name} role={role} invitation={invitation} /> };
  }
  return (
    <FormDialog title={`New ${role}`} submit="Make a code" onSubmit={submit}>
      {role === "device" && <p>A device, or a browser, can read and change everything.</p>}
      {role === "reader" && <p>A reader can decrypt your own cards, and change nothing.</p>}
      <Field label="Name" name="name" required autoFocus />
      {role === "agent" && (
        <>
          <RightsFields of={{ rights: ["read", "add"] }} />
          <Select
            label="Lease"
            name="lease"
            options={LEASES}
            defaultValue="30"
            hint="After it, writes pause until you renew. Reads go on for 7 days."
          />
        </>
      )}
    </FormDialog>
  );
}

export function RightsDialog({ member, setRights }: { member: Member } & Offered<"setRights">) {
  const save = (filled: Filled) => setRights(member.id, rightsOf(filled), reachOf(filled)).then(() => "Rights changed");
  return (
    <FormDialog title={`Rights of ${nameOf(member)}`} submit="Save" onSubmit={save}>
      <RightsFields of={member} />
    </FormDialog>
  );
}

export function RevokeDialog({ member, revoke }: { member: Member } & Offered<"revoke">) {
  async function submit() {
    const rotate = await revoke(member.id);
    return rotate.length === 0 ? "Revoked" : { next: <Rotate secrets={rotate} /> };
  }
  return (
    <FormDialog title={`Revoke ${nameOf(member)}?`} submit="Revoke" danger onSubmit={submit}>
      <p>
        All that is written from now on is closed to it. It keeps what it has already read. To come back, it must join
        anew.
      </p>
    </FormDialog>
  );
}

function Rotate({ secrets }: { secrets: string[] }) {
  return (
    <NewsDialog title="Now rotate these secrets">
      <p>
        The revoked member could read them. Get a new value for each from whoever issued it, and replace it under
        Secrets.
      </p>
      <ul className="lines mono">
        {secrets.map((label) => (
          <li key={label}>
            <Name>{label}</Name>
          </li>
        ))}
      </ul>
    </NewsDialog>
  );
}
