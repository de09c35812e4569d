import { ClipboardCheck } from "lucide-react";
import { useBackend } from "../../data";
import { Button } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { PageHeader } from "../../parts/Layout";
import { NeedsDaemon } from "../../parts/States";
import { Chart } from "./Chart";
import { CheckDialog } from "./CheckDialog";
import { Timeline } from "./Timeline";
import { Verification } from "./Verification";

export function Receipts() {
  const { receipts } = useBackend();
  return (
    <>
      <PageHeader
        title="Receipts"
        lead="A signed log of what left for a model: names, counts and hashes, never content."
      >
        {receipts && (
          <Button look="primary" icon={ClipboardCheck} onPress={() => show(<CheckDialog receipts={receipts} />)}>
            Check an output
          </Button>
        )}
      </PageHeader>
      {receipts ? (
        <>
          <div className="split">
            <Chart receipts={receipts} />
            <Verification receipts={receipts} />
          </div>
          <Timeline receipts={receipts} />
        </>
      ) : (
        <NeedsDaemon what="Reading receipts" />
      )}
    </>
  );
}
