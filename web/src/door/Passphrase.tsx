import { Failure } from "../backend/failure";
import { Field } from "../parts/Fields";
import type { Filled } from "../parts/Form";

export function NewPassphrase() {
  const input = { type: "password", autoComplete: "new-password", required: true };
  return (
    <>
      <Field label="Passphrase" name="passphrase" minLength={8} hint="Several unrelated words are best." {...input} />
      <Field label="Type it again" name="again" {...input} />
    </>
  );
}

export function newPassphrase(filled: Filled): string {
  if (filled.exact("passphrase") !== filled.exact("again")) {
    throw new Failure("usage", "the two passphrases differ", "Type them again.");
  }
  return filled.exact("passphrase");
}
