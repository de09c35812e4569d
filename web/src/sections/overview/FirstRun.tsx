import { useQuery } from "@tanstack/react-query";
import { Check as Tick } from "lucide-react";
import type { Check, Status } from "../../backend/types";
import { useBackend } from "../../data";
import { Button } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { Panel } from "../../parts/Layout";
import { Sentence } from "../../parts/Text";
import { SecretDialog } from "../secrets/dialogs";
import { HermesButton, KitButton, RemoteButton } from "./Fix";

/** The doctor's names for the agents that Tacita can be installed in. */
const HOSTS = ["hermes", "claude-code", "codex", "gemini", "openclaw"];

/** The way from a new home to a protected agent. It goes away once every step is done. */
export function FirstRun({ status, checks }: { status: Status; checks: Check[] }) {
  const { home, secrets, members } = useBackend();
  const stored = useQuery({ queryKey: ["secrets"], queryFn: async () => (await secrets?.list()) ?? [] }).data;
  const joined = useQuery({ queryKey: ["members"], queryFn: async () => (await members?.list()) ?? [] }).data;
  if (!stored || !joined) return null;

  const set = secrets?.set;
  const steps = [
    {
      title: "Keep a way back",
      why: "A printed kit opens your backups if this device is lost.",
      isDone: status.has_kit,
      button: home.writeKit && <KitButton write={home.writeKit} />,
    },
    {
      title: "Keep a copy elsewhere",
      why: "A server or a bucket holds it, encrypted.",
      isDone: status.checks.some(({ name }) => name.startsWith("remote ")),
      button: home.addRemote && <RemoteButton add={home.addRemote} />,
    },
    {
      title: "Store a secret",
      why: "Your agent can use it by name, and never sees the value.",
      isDone: stored.length > 0,
      button: set && <Button onPress={() => show(<SecretDialog set={set} />)}>Add secret</Button>,
    },
    {
      title: "Protect an agent",
      why: "For others than Hermes, run `tacita connect`.",
      isDone:
        checks.some(({ name, state }) => HOSTS.includes(name) && state === "ok") ||
        joined.some(({ role, revoked }) => role === "agent" && !revoked),
      button: home.installHermes && <HermesButton install={home.installHermes} />,
    },
  ];
  const done = steps.filter((step) => step.isDone).length;
  if (done === steps.length) return null;

  return (
    <Panel
      title="Get started"
      tools={
        <span className="muted small">
          {done} of {steps.length} done
        </span>
      }
    >
      <ol className="steps">
        {steps.map(({ title, why, isDone, button }, index) => (
          <li key={title}>
            <span className={isDone ? "emblem good" : "emblem plain"}>
              {isDone ? <Tick role="img" aria-label="Done" /> : index + 1}
            </span>
            <p className="strong">{title}</p>
            <p className="muted grow">
              <Sentence>{why}</Sentence>
            </p>
            {!isDone && button}
          </li>
        ))}
      </ol>
    </Panel>
  );
}
