import type { Invitation, Role } from "../backend/types";
import { CopyButton } from "./Button";
import { NewsDialog } from "./Dialog";
import { Sentence, When } from "./Text";

const GUEST = "They run `tacita share accept` with this code.";

const HOW_TO_JOIN: Record<Role, string> = {
  agent: "On the agent's machine, run `tacita enrol` with this code. In Hermes, `/tacita setup` takes it too.",
  device: "Paste this code into the server's page in the new browser, or run `tacita enrol` with it.",
  reader: GUEST,
  person: GUEST,
};

export function CodeDialog({ name, role, invitation }: { name: string; role: Role; invitation: Invitation }) {
  return (
    <NewsDialog title={`Invitation for ${name}`} beside={<CopyButton text={invitation.code}>Copy code</CopyButton>}>
      <p>
        <Sentence>{HOW_TO_JOIN[role]}</Sentence>
      </p>
      <output className="code" aria-label="One-time code">
        {invitation.code}
      </output>
      <p className="muted">
        It is shown only now, and works once.
        {invitation.expires && (
          <>
            {" "}
            It ends <When time={invitation.expires} />.
          </>
        )}{" "}
        The request then appears under Agents, and nothing can be read until you approve it.
      </p>
    </NewsDialog>
  );
}
