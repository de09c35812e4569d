import { Failure } from "../../backend/failure";
import type { Secret, Secrets } from "../../backend/types";
import { useBackend } from "../../data";
import { FormDialog } from "../../parts/Dialog";
import { Field, TextBox } from "../../parts/Fields";
import type { Filled } from "../../parts/Form";

type Setter = NonNullable<Secrets["set"]>;

export const NAME_HINT = "Such as STRIPE_KEY, or shop/DATABASE_URL within a project.";
export const labelOf = ({ project, name }: Secret) => (project ? `${project}/${name}` : name);

const hostsOf = (filled: Filled) => filled.list("hosts", /[\s,]+/);
/** Less one final line end, as on the command line. */
const valueOf = (filled: Filled) => filled.exact("value").replace(/\r?\n$/, "");

/** Not a password field, which would drop the line ends of a private key. */
function Value(props: { required?: boolean; autoFocus?: boolean; hint: string }) {
  return <TextBox label="Value" name="value" rows={2} className="concealed" {...props} />;
}

function Hosts({ hosts = [] }: { hosts?: string[] }) {
  return (
    <Field
      label="Hosts"
      name="hosts"
      defaultValue={hosts.join(", ")}
      hint="Optional. Inside a sandbox, it is sent only to these."
    />
  );
}

export function SecretDialog({ set }: { set: Setter }) {
  const { secrets } = useBackend();
  async function add(filled: Filled) {
    const label = filled.text("name");
    if ((await secrets?.list())?.some((secret) => labelOf(secret) === label)) {
      throw new Failure(
        "usage",
        `there is a secret named ${label} already`,
        "Choose another name, or press Replace in its row.",
      );
    }
    await set(label, { value: valueOf(filled), hosts: hostsOf(filled) });
    return "Secret stored";
  }
  return (
    <FormDialog title="New secret" submit="Save" onSubmit={add}>
      <Field label="Name" name="name" required autoFocus hint={NAME_HINT} />
      <Value required hint="It cannot be shown here again." />
      <Hosts />
    </FormDialog>
  );
}

export function ReplaceDialog({ secret, set }: { secret: Secret; set: Setter }) {
  async function replace(filled: Filled) {
    await set(labelOf(secret), { value: valueOf(filled) || undefined, hosts: hostsOf(filled) });
    return "Secret stored";
  }
  return (
    <FormDialog title={`Replace ${labelOf(secret)}`} submit="Save" onSubmit={replace}>
      <Value autoFocus hint="The former value stays masked. Leave it empty only to take hosts away." />
      <Hosts hosts={secret.hosts} />
    </FormDialog>
  );
}

export function RemoveDialog({ secret, remove }: { secret: Secret; remove: NonNullable<Secrets["remove"]> }) {
  const label = labelOf(secret);
  return (
    <FormDialog
      title={`Remove ${label}?`}
      submit="Remove"
      danger
      onSubmit={() => remove(label).then(() => "Secret removed")}
    >
      <p>Its placeholder stops working. The value stays masked, and stays valid wherever it was issued.</p>
    </FormDialog>
  );
}
