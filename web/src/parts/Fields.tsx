// Fields hold their own values until a form is sent, so what is typed is neither in React's state nor in an attribute.

import { Search } from "lucide-react";
import { useId, type ComponentProps, type ReactNode } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

/** Spell checkers may send text away, and password managers have no business here. */
const PRIVATE = { autoComplete: "off", autoCapitalize: "off", spellCheck: false } as const;

function Frame({ label, hint, children }: Labelled & { children: (ties: object) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Field({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return <Frame {...{ label, hint }}>{(ties) => <input {...PRIVATE} {...ties} {...input} />}</Frame>;
}

export function TextBox({ label, hint, ...box }: Labelled & ComponentProps<"textarea">) {
  return <Frame {...{ label, hint }}>{(ties) => <textarea rows={5} {...PRIVATE} {...ties} {...box} />}</Frame>;
}

type SelectProps = Labelled & ComponentProps<"select"> & { options: Record<string, string> };

function Options({ options }: Pick<SelectProps, "options">) {
  return Object.entries(options).map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}

export function Select({ label, hint, options, ...select }: SelectProps) {
  return (
    <Frame {...{ label, hint }}>
      {(ties) => (
        <select {...ties} {...select}>
          <Options options={options} />
        </select>
      )}
    </Frame>
  );
}

/** A checkbox or a radio button. */
export function Choice({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  const id = useId();
  return (
    <div className="choice">
      <input id={id} aria-describedby={hint ? `${id}-hint` : undefined} {...input} />
      <label htmlFor={id}>{label}</label>
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Choices({ legend, children }: { legend: string; children: ReactNode }) {
  return (
    <fieldset>
      <legend>{legend}</legend>
      {children}
    </fieldset>
  );
}

interface FilterProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchBox({ label, value, onChange }: FilterProps) {
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        {...PRIVATE}
      />
    </div>
  );
}

export function FilterSelect({ label, value, onChange, options }: FilterProps & Pick<SelectProps, "options">) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      <Options options={options} />
    </select>
  );
}
