import { useState } from "react";
import type { Door, NoHome } from "../backend/types";
import { Choice, Field } from "../parts/Fields";
import { Form, type Filled } from "../parts/Form";
import { NewPassphrase, newPassphrase } from "./Passphrase";

export function Create({ door, onPass }: { door: NoHome; onPass: (door: Door) => void }) {
  const [guarded, setGuarded] = useState(false);
  const create = async (filled: Filled) =>
    onPass(await door.create(filled.text("device"), guarded ? newPassphrase(filled) : undefined));
  return (
    <Form submit="Create my keys" onSubmit={create}>
      <p className="muted">Your keys are made on this machine. Tacita needs no account and no service.</p>
      <Field label="Device name" name="device" defaultValue="my computer" required autoFocus />
      <Choice
        type="checkbox"
        label="Ask for a passphrase"
        hint="Otherwise the system's keychain guards the keys."
        checked={guarded}
        onChange={(event) => setGuarded(event.target.checked)}
      />
      {guarded && <NewPassphrase />}
    </Form>
  );
}
