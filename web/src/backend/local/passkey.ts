// Asks the authenticator, and hands on what it says. crates/api/src/passkey.rs verifies it.

import { Failure } from "../failure";

const ES256 = -7;

export async function createPasskey(): Promise<{ id: string; public_key: string }> {
  const random = () => crypto.getRandomValues(new Uint8Array(32));
  const credential = await asked(
    navigator.credentials.create({
      publicKey: {
        rp: { name: "Tacita" },
        user: { id: random(), name: "Tacita approvals", displayName: "Tacita approvals" },
        // Nothing is attested, so nothing checks this one.
        challenge: random(),
        pubKeyCredParams: [{ type: "public-key", alg: ES256 }],
        authenticatorSelection: { residentKey: "discouraged", userVerification: "required" },
      },
    }),
  );
  const key = (credential.response as AuthenticatorAttestationResponse).getPublicKey();
  return { id: credential.id, public_key: base64url(key ?? new ArrayBuffer(0)) };
}

export async function signWithPasskey(id: string, challenge: string): Promise<object> {
  const rawId = Uint8Array.from(atob(id.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  const credential = await asked(
    navigator.credentials.get({
      publicKey: {
        challenge: new TextEncoder().encode(challenge),
        allowCredentials: [{ type: "public-key", id: rawId }],
        userVerification: "required",
      },
    }),
  );
  const { authenticatorData, clientDataJSON, signature } = credential.response as AuthenticatorAssertionResponse;
  return {
    id: credential.id,
    authenticator_data: base64url(authenticatorData),
    client_data: base64url(clientDataJSON),
    signature: base64url(signature),
  };
}

/** Browsers do not say whether the person declined or has no passkey. */
async function asked(ceremony: Promise<Credential | null>): Promise<PublicKeyCredential> {
  const credential = await ceremony.catch(() => null);
  if (credential instanceof PublicKeyCredential) return credential;
  const nextStep = "Try again, or use `tacita member`. If the passkey is lost, run `tacita ui --forget-passkey`.";
  throw new Failure("denied", "no passkey was used, so nothing was changed", nextStep);
}

function base64url(bytes: ArrayBuffer): string {
  const base64 = btoa(String.fromCharCode(...new Uint8Array(bytes)));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
