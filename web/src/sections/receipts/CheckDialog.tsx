import { CircleCheck, CircleX } from "lucide-react";
import { useState } from "react";
import type { Receipt, Receipts } from "../../backend/types";
import { Dialog } from "../../parts/Dialog";
import { Field, TextBox } from "../../parts/Fields";
import { Form, type Filled } from "../../parts/Form";
import { Facts } from "./ReceiptLine";

type Verdict = { receipt: Receipt; isExact: boolean } | "none";

/** A text box and a clipboard change line ends, so only a file must match to the byte. */
async function judge(receipts: Receipts, output: Blob): Promise<Verdict> {
  const receipt = await receipts.check(output);
  const isExact = receipt?.output?.bytes === output.size;
  return receipt && (isExact || !(output instanceof File)) ? { receipt, isExact } : "none";
}

export function CheckDialog({ receipts }: { receipts: Receipts }) {
  const [verdict, setVerdict] = useState<Verdict>();
  const [hasFile, setHasFile] = useState(false);
  async function check(filled: Filled) {
    const file = filled.file("file");
    setVerdict(undefined);
    setVerdict(await judge(receipts, file ?? new Blob([filled.exact("output")])));
  }
  return (
    <Dialog title="Did this pass through Tacita?">
      <Form submit="Check" onSubmit={check}>
        <div className="stack" onChange={() => setVerdict(undefined)}>
          <TextBox
            label="Output"
            name="output"
            className="mono"
            required
            disabled={hasFile}
            autoFocus
            hint="Paste one whole tool result, command output or model request."
          />
          <Field
            label="Or choose a file"
            name="file"
            type="file"
            onChange={(event) => setHasFile(event.target.value !== "")}
          />
        </div>
        <div role="status" className="stack">
          {verdict === "none" && (
            <div className="notice bad">
              <CircleX />
              <p>
                <span className="strong">No receipt matches.</span> These bytes did not leave the scrubber, or were
                changed since.
              </p>
            </div>
          )}
          {typeof verdict === "object" && (
            <>
              <div className="notice good">
                <CircleCheck />
                <p>
                  <span className="strong">A receipt matches.</span>{" "}
                  {verdict.isExact
                    ? "Exactly these bytes left the scrubber."
                    : "This text left the scrubber, but for its line ends."}
                </p>
              </div>
              <Facts receipt={verdict.receipt} />
            </>
          )}
        </div>
      </Form>
    </Dialog>
  );
}
