import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { Members, Role } from "../../backend/types";
import { useBackend } from "../../data";
import { Button } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { PageHeader, Panel } from "../../parts/Layout";
import { Answered, NeedsDaemon } from "../../parts/States";
import { InviteDialog } from "./dialogs";
import { MemberLine } from "./MemberLine";
import { Requests } from "./Requests";
import { ROLES } from "./roles";

export function Agents() {
  const { members } = useBackend();
  const invite = members?.invite;
  return (
    <>
      <PageHeader title="Agents" lead="Everyone who holds keys of their own, and what each may do.">
        {invite && (
          <Button look="primary" icon={Plus} onPress={() => show(<InviteDialog role="agent" invite={invite} />)}>
            Add agent
          </Button>
        )}
      </PageHeader>
      {!invite && <NeedsDaemon what="Adding and approving members" />}
      {members?.pending && <Requests members={members} ask={members.pending} />}
      {members && <Everyone members={members} />}
    </>
  );
}

function Everyone({ members }: { members: Members }) {
  const everyone = useQuery({ queryKey: ["members"], queryFn: members.list, refetchInterval: 10_000 });
  const { invite } = members;

  function adder(role: Role) {
    if (!invite || role === "agent" || role === "person") return null;
    return (
      <Button look="quiet" icon={Plus} onPress={() => show(<InviteDialog role={role} invite={invite} />)}>
        {role === "device" ? "Add device" : "Pair a reader"}
      </Button>
    );
  }

  return (
    <Answered to={everyone}>
      {(everyone) =>
        (Object.keys(ROLES) as Role[]).map((role) => {
          const group = everyone
            .filter((member) => member.role === role)
            .sort((a, b) => Number(a.revoked) - Number(b.revoked));
          return (
            <Panel key={role} title={ROLES[role].title} tools={adder(role)}>
              {group.length === 0 ? (
                <p className="muted">{ROLES[role].none}</p>
              ) : (
                <ul className="lines">
                  {group.map((member) => (
                    <MemberLine key={member.id} member={member} members={members} />
                  ))}
                </ul>
              )}
            </Panel>
          );
        })
      }
    </Answered>
  );
}
