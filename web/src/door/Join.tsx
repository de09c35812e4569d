import { useState } from "react";
import { Failure } from "../backend/failure";
import type { Door, Guard, Stranger } from "../backend/types";
import { Button } from "../parts/Button";
import { Choice, Choices, Field, TextBox } from "../parts/Fields";
import { Form, type Filled } from "../parts/Form";
import { NewPassphrase, newPassphrase } from "./Passphrase";

const LARGEST_KIT = 64 * 1024;

export function Join({ door, onPass }: { door: Stranger; onPass: (door: Door) => void }) {
  const [way, setWay] = useState<"kit" | "code">("kit");
  const [guardKind, setGuardKind] = useState<Guard["kind"]>("passphrase");
  const [waiting, setWaiting] = useState<{ fingerprint: string; giveUp: AbortController }>();

  async function join(filled: Filled) {
    const device = filled.text("device");
    const guard: Guard =
      guardKind === "passkey" ? { kind: "passkey" } : { kind: "passphrase", passphrase: newPassphrase(filled) };
    if (way === "kit") return onPass(await door.joinWithKit(await kitOf(filled), device, guard));
    const giveUp = new AbortController();
    const onWaiting = (fingerprint: string) => setWaiting({ fingerprint, giveUp });
    try {
      onPass(await door.joinWithCode(filled.text("code"), device, guard, { signal: giveUp.signal, onWaiting }));
    } catch (error) {
      if (!giveUp.signal.aborted) throw error;
    } finally {
      setWaiting(undefined);
    }
  }

  const ways = (value: typeof way) => ({
    type: "radio",
    name: "way",
    checked: way === value,
    onChange: () => setWay(value),
  });
  const guards = (kind: Guard["kind"]) => ({
    type: "radio",
    name: "guard",
    checked: guardKind === kind,
    onChange: () => setGuardKind(kind),
  });
  return (
    <>
      {waiting && (
        <div className="stack" role="status">
          <p className="strong">Waiting for approval</p>
          <p>On your other device, open Agents and approve the request that shows this number. Keep this page open.</p>
          <output className="code short" aria-label="Confirmation">
            {waiting.fingerprint}
          </output>
          <div className="buttons">
            <Button onPress={() => waiting.giveUp.abort()}>Cancel</Button>
          </div>
        </div>
      )}
      <div hidden={waiting !== undefined}>
        <Form submit="Join" onSubmit={join}>
          <p className="muted">
            This browser gets keys of its own, and the server sees only ciphertext. Whoever runs the server can change
            this page, so join only on one that you trust with that.
          </p>
          <Choices legend="Show that it is you">
            <Choice label="From the kit" {...ways("kit")} />
            <Choice label="By approval on another device" {...ways("code")} />
          </Choices>
          {way === "kit" ? (
            <>
              <TextBox
                label="Recovery kit"
                name="kit"
                rows={3}
                className="concealed"
                hint="It is used once, and is neither kept nor sent."
              />
              <Field label="Or choose its file" name="file" type="file" />
            </>
          ) : (
            <TextBox
              label="One-time code"
              name="code"
              rows={3}
              className="mono"
              required
              hint="Make one under Agents, with Add device."
            />
          )}
          <Field label="Device name" name="device" defaultValue="browser" required />
          <Choices legend="From now on">
            <Choice label="Unlock by typing" {...guards("passphrase")} />
            <Choice label="Unlock with a passkey" {...guards("passkey")} />
          </Choices>
          {guardKind === "passphrase" && <NewPassphrase />}
        </Form>
      </div>
    </>
  );
}

async function kitOf(filled: Filled): Promise<string> {
  const file = filled.file("file");
  if (file && file.size > LARGEST_KIT)
    throw new Failure("usage", "that file is too large to be a kit", "Choose the kit's text file.");
  const kit = file ? await file.text() : filled.text("kit");
  if (!kit) throw new Failure("usage", "no kit was given", "Paste its text, or choose its file.");
  return kit;
}
