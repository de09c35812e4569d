import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { LaunchOptions, Page } from "@playwright/test";

/** The system's Chromium, for which no name but loopback's resolves. */
export const launchOptions: LaunchOptions = {
  executablePath: onPath("chromium"),
  args: ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"],
};

export interface Authenticator {
  /** Whether its signatures are wrong from now on. */
  forges(isBogusSignature: boolean): Promise<void>;
}

/** A passkey provider that agrees to whatever `page` asks. */
export async function addAuthenticator(page: Page, { hasPrf } = { hasPrf: true }): Promise<Authenticator> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  const { authenticatorId } = await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      ctap2Version: "ctap2_1",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
      hasPrf,
    },
  });
  return {
    async forges(isBogusSignature) {
      await devtools.send("WebAuthn.setResponseOverrideBits", { authenticatorId, isBogusSignature });
    },
  };
}

function onPath(program: string): string {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (found === undefined) throw new Error(`${program} is not on the PATH; \`cargo xtask tools\` installs it`);
  return found;
}
