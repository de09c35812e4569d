// A passkey as a passphrase: its PRF extension gives the same 32 bytes each time, and only to this site.

import { Failure } from "../failure";

/** It names the use, and need not be secret: each passkey has a key of its own. */
const prf = { eval: { first: new TextEncoder().encode("tacita v1 browser keys") } };
const USE_A_PASSPHRASE = "Use another passkey, or a passphrase.";

interface PasskeySecret {
  /** The credential's id. */
  id: number[];
  secret: string;
}

export async function createPasskey(device: string): Promise<PasskeySecret> {
  const made = await ceremony(() =>
    navigator.credentials.create({
      publicKey: {
        rp: { name: "Tacita" },
        user: { id: random(), name: device, displayName: device },
        challenge: random(),
        pubKeyCredParams: [-7, -8, -257].map((alg) => ({ type: "public-key", alg })),
        authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
        extensions: { prf },
      },
    }),
  );
  if (!made.getClientExtensionResults().prf?.enabled) throw withoutPrf();
  const id = [...new Uint8Array(made.rawId)];
  // Some authenticators give the secret only when they sign.
  return { id, secret: secretOf(made) ?? (await askPasskey(id)) };
}

export async function askPasskey(id: number[]): Promise<string> {
  const signed = await ceremony(() =>
    navigator.credentials.get({
      publicKey: {
        challenge: random(),
        allowCredentials: [{ type: "public-key", id: new Uint8Array(id) }],
        userVerification: "required",
        extensions: { prf },
      },
    }),
  );
  const secret = secretOf(signed);
  if (!secret) throw withoutPrf();
  return secret;
}

async function ceremony(begin: () => Promise<Credential | null>): Promise<PublicKeyCredential> {
  try {
    const credential = await begin();
    if (credential instanceof PublicKeyCredential) return credential;
  } catch (error) {
    if (error instanceof DOMException && error.name === "SecurityError") {
      const message = "a passkey needs a server with a domain name, not an IP address";
      throw new Failure("usage", message, "Open the server by its name, or use a passphrase.");
    }
  }
  throw new Failure("denied", "the passkey was not confirmed", "Try again, with the device that holds it at hand.");
}

function secretOf(credential: PublicKeyCredential): string | undefined {
  const bytes = credential.getClientExtensionResults().prf?.results?.first as ArrayBuffer | undefined;
  return bytes && Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function withoutPrf(): Failure {
  return new Failure("usage", "that passkey cannot guard keys: it lacks the PRF extension", USE_A_PASSPHRASE);
}

function random(): Uint8Array<ArrayBuffer> {
  return crypto.getRandomValues(new Uint8Array(32));
}
