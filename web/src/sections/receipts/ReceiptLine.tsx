import {
  Ban,
  Box,
  EyeOff,
  FilePen,
  Hand,
  KeyRound,
  MessageSquare,
  Send,
  Settings,
  Terminal,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { useState } from "react";
import type { Receipt } from "../../backend/types";
import { capital, clock, moment, number, size } from "../../format";
import { Badge, Name } from "../../parts/Text";

const EVENTS = new Map<string, [string, LucideIcon]>([
  ["scrub", ["Text scrubbed", EyeOff]],
  ["stdout", ["Command output", Terminal]],
  ["stderr", ["Error output", Terminal]],
  ["terminal", ["Terminal output", Terminal]],
  ["tool_result", ["Tool result", Wrench]],
  ["model_request", ["Model request", Send]],
  ["reply", ["Reply", MessageSquare]],
  ["message", ["Message", MessageSquare]],
  ["approval", ["Approval", Hand]],
  ["command", ["Command", Terminal]],
  ["write", ["File written", FilePen]],
  ["refusal", ["Refusal", Ban]],
  ["secret_set", ["Secret set", KeyRound]],
  ["secret_removed", ["Secret removed", KeyRound]],
  ["secret_revealed", ["Secret revealed", KeyRound]],
  ["secret_used", ["Secret used", KeyRound]],
  ["setting_changed", ["Setting changed", Settings]],
  ["wrap_started", ["Sandbox started", Box]],
  ["wrap_ended", ["Sandbox ended", Box]],
]);

const eventOf = ({ event }: Receipt) => EVENTS.get(event) ?? ([capital(event.replaceAll("_", " ")), Settings] as const);

export function ReceiptLine({ receipt }: { receipt: Receipt }) {
  const [isOpen, setOpen] = useState(false);
  const { agent, tool, programs = [], secrets = [], masked = {}, path, host, rule, decision } = receipt;
  const [title, Icon] = eventOf(receipt);
  const maskings = Object.values(masked).reduce((sum, times) => sum + times, 0);
  const isRefused = receipt.event === "refusal" || decision === "refused";
  const subjects = new Set(
    [agent, tool, ...programs, ...secrets, ...Object.keys(masked), path, host, rule].filter(Boolean),
  );
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span className={`emblem ${isRefused ? "bad" : maskings > 0 ? "good" : "plain"}`}>
          <Icon />
        </span>
        <span className="what">
          <span className="strong">{title}</span>
          <span className="muted clip">
            <Name>{[...subjects].join(" · ")}</Name>
          </span>
        </span>
        {maskings > 0 && <Badge tone="good">{number(maskings)} masked</Badge>}
        {decision && (decision !== "allowed" || receipt.event === "approval") && (
          <Badge tone={isRefused ? "bad" : "plain"}>{capital(decision)}</Badge>
        )}
        <time className="muted small" dateTime={receipt.time}>
          {clock(receipt.time)}
        </time>
      </summary>
      {isOpen && <Facts receipt={receipt} />}
    </details>
  );
}

export function Facts({ receipt }: { receipt: Receipt }) {
  const facts = {
    Event: eventOf(receipt)[0],
    Time: moment(receipt.time),
    Number: String(receipt.index),
    Device: receipt.device,
    Agent: receipt.agent,
    Tool: receipt.tool,
    Sender: receipt.sender,
    Path: receipt.path,
    Host: receipt.host,
    Rule: receipt.rule,
    Programs: receipt.programs?.join(", "),
    Secrets: receipt.secrets?.join(", "),
    Masked: Object.entries(receipt.masked ?? {})
      .map(([label, times]) => `${label} × ${times}`)
      .join(", "),
    "Exit status": receipt.exit?.toString(),
    Length: receipt.output && size(receipt.output.bytes),
    "SHA-256": receipt.output?.sha256,
  };
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <Name>{value}</Name>
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
