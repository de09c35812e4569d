import { useState } from "react";
import type { Door, Locked } from "../backend/types";
import { Button } from "../parts/Button";
import { Field } from "../parts/Fields";
import { Form, type Filled } from "../parts/Form";

export function Unlock({ door, onPass }: { door: Locked; onPass: (door: Door) => void }) {
  const [forgetting, setForgetting] = useState(false);
  const { guard: kind, forget } = door;

  if (forgetting && forget) {
    const cancel = (
      <Button autoFocus onPress={() => setForgetting(false)}>
        Cancel
      </Button>
    );
    return (
      <Form key="forget" submit="Erase keys" danger beside={cancel} onSubmit={async () => onPass(await forget())}>
        <p>
          This erases the keys of this browser. All that has reached the server stays there. To come back you need the
          recovery kit, or approval on another device.
        </p>
      </Form>
    );
  }

  const unlock = async (filled: Filled) =>
    onPass(await door.unlock(kind === "passkey" ? { kind } : { kind, passphrase: filled.exact("passphrase") }));
  const startOver = forget && (
    <Button look="quiet" onPress={() => setForgetting(true)}>
      Forget this browser
    </Button>
  );
  return (
    <Form submit="Unlock" beside={startOver} onSubmit={unlock}>
      {kind === "passkey" ? (
        <p className="muted">Your passkey unlocks the keys in this browser.</p>
      ) : (
        <Field
          label="Passphrase"
          name="passphrase"
          type="password"
          autoComplete="current-password"
          required
          autoFocus
        />
      )}
    </Form>
  );
}
