import { ReceiptText, SearchX } from "lucide-react";
import { useState } from "react";
import type { ReceiptFilter, Receipts } from "../../backend/types";
import { usePages, useSettled } from "../../data";
import { day } from "../../format";
import { FilterSelect, SearchBox } from "../../parts/Fields";
import { LongList, More } from "../../parts/Long";
import { Answered, Empty } from "../../parts/States";
import { ReceiptLine } from "./ReceiptLine";

const KINDS = new Map<string, ReceiptFilter>([
  ["All events", {}],
  ["Something masked", { masked: true }],
  ["Refusals", { events: ["refusal"] }],
  ["Approvals", { events: ["approval"] }],
  ["Sent to a model", { events: ["model_request", "tool_result", "message"] }],
  [
    "Commands and writes",
    { events: ["command", "write", "stdout", "stderr", "terminal", "wrap_started", "wrap_ended"] },
  ],
  [
    "Secrets and settings",
    { events: ["secret_set", "secret_removed", "secret_revealed", "secret_used", "setting_changed"] },
  ],
]);

const PERIODS = { "0": "Any time", "1": "Last 24 hours", "7": "Last 7 days", "30": "Last 30 days" };

export function Timeline({ receipts }: { receipts: Receipts }) {
  const [typed, setTyped] = useState("");
  const [kind, setKind] = useState("All events");
  const [days, setDays] = useState("0");
  const text = useSettled(typed) || undefined;
  const since = () => (days === "0" ? undefined : new Date(Date.now() - Number(days) * 86_400_000).toISOString());
  const pages = usePages(["receipts", text, kind, days], (next) =>
    receipts.list({ ...KINDS.get(kind), text, since: since() }, next),
  );

  const nothing =
    text || kind !== "All events" || days !== "0" ? (
      <Empty icon={SearchX} title="No receipt matches" />
    ) : (
      <Empty icon={ReceiptText} title="No receipt yet">
        One is written whenever an agent's text passes through Tacita.
      </Empty>
    );
  return (
    <>
      <div className="toolbar">
        <h2 className="grow">Timeline</h2>
        <FilterSelect
          label="Kind"
          value={kind}
          onChange={setKind}
          options={Object.fromEntries([...KINDS.keys()].map((name) => [name, name]))}
        />
        <FilterSelect label="Period" value={days} onChange={setDays} options={PERIODS} />
        <SearchBox label="Filter by name" value={typed} onChange={setTyped} />
      </div>
      <Answered to={pages}>
        {({ items }) => (
          <>
            {items.length === 0 && !pages.hasNextPage && nothing}
            <LongList
              className="timeline"
              label="Timeline"
              items={items}
              keyOf={({ device, index, time }) => `${device} ${index} ${time}`}
              height={53}
            >
              {(receipt, index) => {
                const later = items[index - 1];
                return (
                  <>
                    {(!later || day(later.time) !== day(receipt.time)) && <h3>{day(receipt.time)}</h3>}
                    <ReceiptLine receipt={receipt} />
                  </>
                );
              }}
            </LongList>
            <More of={pages} />
          </>
        )}
      </Answered>
    </>
  );
}
