import { RefreshCw } from "lucide-react";
import type { Check, Home } from "../../backend/types";
import { refresh, useBackend } from "../../data";
import { ActionButton, Button, CopyButton } from "../../parts/Button";
import { FormDialog, NewsDialog, show } from "../../parts/Dialog";
import { Field } from "../../parts/Fields";
import type { Filled } from "../../parts/Form";
import { href } from "../../route";

/** The section in which a check is settled, by the first word of its name. */
const SETTLED_IN = new Map([
  ["captured", "secrets"],
  ["strength", "secrets"],
  ["members", "agents"],
  ["lease", "agents"],
  ["leases", "agents"],
  ["prune", "agents"],
  ["quota", "files"],
]);

/** The button for a check that did not pass. What only a terminal can do, it offers as a command to copy. */
export function Fix({ check: { name, detail, fix } }: { check: Check }) {
  const { home } = useBackend();
  const [subject = ""] = name.split(" ");
  const command = /`((?:tacita|chmod|hermes) [^`]+)`/.exec(fix ?? "")?.[1];

  if (command?.startsWith("tacita recovery kit") && home.writeKit) return <KitButton write={home.writeKit} />;
  if (command?.startsWith("tacita remote add") && home.addRemote) return <RemoteButton add={home.addRemote} />;
  if (command === "tacita hermes install" && home.installHermes) return <HermesButton install={home.installHermes} />;
  if (command === "tacita sync" || (subject === "remote" && !command)) return <SyncButton />;

  const section = subject === "conflicts" ? (detail.includes("drive") ? "files" : "secrets") : SETTLED_IN.get(subject);
  if (section)
    return (
      <a className="button" href={href(section)}>
        Review
      </a>
    );
  if (command) return <CopyButton text={command}>Copy command</CopyButton>;
  return <Button onPress={() => void refresh()}>Look again</Button>;
}

export function SyncButton() {
  return (
    <ActionButton icon={RefreshCw} action={useBackend().home.sync} done="Synced and verified">
      Sync now
    </ActionButton>
  );
}

export function HermesButton({ install }: { install: NonNullable<Home["installHermes"]> }) {
  const dialog = (
    <FormDialog
      title="Protect Hermes"
      submit="Install"
      onSubmit={() => install().then(() => "Installed. Restart Hermes to load it.")}
    >
      <p>
        This installs and enables Tacita's plugin in the Hermes on this machine, and routes its model calls through the
        proxy. <code>tacita hermes uninstall</code> undoes it.
      </p>
    </FormDialog>
  );
  return <Button onPress={() => show(dialog)}>Protect Hermes</Button>;
}

export function KitButton({ write }: { write: NonNullable<Home["writeKit"]> }) {
  async function submit(filled: Filled) {
    const path = await write(filled.exact("passphrase") || undefined);
    const next = (
      <NewsDialog title="Your kit is written">
        <output className="code" aria-label="The kit's file">
          {path}
        </output>
        <p>
          Print it, keep it away from this machine, and delete the file. Whoever holds it can read everything.{" "}
          <code>tacita recovery seal</code> then checks the kit and erases the seed from this device.
        </p>
      </NewsDialog>
    );
    return { next };
  }
  const dialog = (
    <FormDialog title="Make a recovery kit" submit="Write kit" onSubmit={submit}>
      <p>
        The kit opens your backups if this device is lost. It is written to a file, and never passes through the
        browser.
      </p>
      <Field label="Passphrase" name="passphrase" type="password" hint="Only if one guards this device's keys." />
    </FormDialog>
  );
  return <Button onPress={() => show(dialog)}>Make a kit</Button>;
}

export function RemoteButton({ add }: { add: NonNullable<Home["addRemote"]> }) {
  async function submit(filled: Filled) {
    await add(filled.text("name"), filled.text("url"), filled.text("invitation") || undefined);
    return "Remote added";
  }
  const dialog = (
    <FormDialog title="Add a remote" submit="Add" onSubmit={submit}>
      <p>A remote holds an encrypted copy of everything, and can read none of it.</p>
      <Field
        label="Address"
        name="url"
        required
        autoFocus
        hint={
          <>
            A server's https:// address, or s3://bucket/prefix. For a folder, run{" "}
            <code>tacita remote add NAME FOLDER</code>.
          </>
        }
      />
      <Field label="Name" name="name" defaultValue="origin" required />
      <Field label="Invitation" name="invitation" hint="Only for a new account on a server." />
    </FormDialog>
  );
  return <Button onPress={() => show(dialog)}>Add a remote</Button>;
}
