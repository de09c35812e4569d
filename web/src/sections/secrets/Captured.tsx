import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Captured, Secrets } from "../../backend/types";
import { number } from "../../format";
import { Button } from "../../parts/Button";
import { FormDialog, show } from "../../parts/Dialog";
import { Field } from "../../parts/Fields";
import { Panel } from "../../parts/Layout";
import { Answered } from "../../parts/States";
import { Name, When } from "../../parts/Text";
import { NAME_HINT } from "./dialogs";

type Captures = NonNullable<Secrets["captured"]>;

const AT_FIRST = 5;
const AT_A_TIME = 100;

/** Values that were detected on an agent's path. Nothing is drawn while there are none. */
export function CapturedValues({ captured }: { captured: Captures }) {
  const [limit, setLimit] = useState(AT_FIRST);
  const values = useQuery({
    queryKey: ["captured"],
    queryFn: captured.list,
    select: (all) => all.toSorted((a, b) => Date.parse(b.time) - Date.parse(a.time)),
  });
  if (values.isPending || values.data?.length === 0) return null;
  return (
    <Panel title="Captured values">
      <p className="muted">These looked like secrets, so they were masked. Name one to keep it, or drop it.</p>
      <Answered to={values}>
        {(values) => (
          <ul className="lines">
            {values.slice(0, limit).map((value) => (
              <Line key={`${value.agent} ${value.name}`} value={value} captured={captured} />
            ))}
            {values.length > limit && (
              <li>
                <Button look="quiet" onPress={() => setLimit(limit + AT_A_TIME)}>
                  Show more ({number(values.length - limit)})
                </Button>
              </li>
            )}
          </ul>
        )}
      </Answered>
    </Panel>
  );
}

function Line({ value: { name, kind, agent, time }, captured }: { value: Captured; captured: Captures }) {
  const naming = (
    <FormDialog
      title="Keep this value"
      submit="Save"
      onSubmit={(filled) => captured.name(name, filled.text("name")).then(() => "Secret stored")}
    >
      <Field label="Name" name="name" required autoFocus hint={NAME_HINT} />
    </FormDialog>
  );
  const dropping = (
    <FormDialog
      title={`Drop ${name}?`}
      submit="Drop"
      danger
      onSubmit={() => captured.drop(name).then(() => "Value dropped")}
    >
      <p>Tacita forgets the value, and its placeholder stops working. If it turns up again it is masked again.</p>
    </FormDialog>
  );
  return (
    <li className="row wrap">
      <div className="grow">
        <p className="mono strong">
          <Name>{name}</Name>
        </p>
        <p className="muted small">
          <Name>{kind}</Name>
          {agent && (
            <>
              {" "}
              · met by <Name>{agent}</Name>
            </>
          )}{" "}
          · <When time={time} />
        </p>
      </div>
      <div className="row tight">
        <Button onPress={() => show(naming)}>Name it</Button>
        <Button look="quiet" onPress={() => show(dropping)}>
          Drop
        </Button>
      </div>
    </li>
  );
}
