import type { ReactNode } from "react";
import { useAction } from "../data";
import { Button } from "./Button";
import { Problem } from "./States";

/** What was filled in. */
export class Filled {
  constructor(private readonly data: FormData) {}

  /** As it was typed. */
  exact(name: string): string {
    const value = this.data.get(name);
    return typeof value === "string" ? value : "";
  }

  text(name: string): string {
    return this.exact(name).trim();
  }

  /** A field of items between commas, or between whatever `separator` matches. */
  list(name: string, separator = /,/): string[] {
    return this.exact(name)
      .split(separator)
      .map((item) => item.trim())
      .filter(Boolean);
  }

  /** The values of the ticked boxes. */
  ticked(name: string): string[] {
    return this.data.getAll(name).filter((value) => typeof value === "string");
  }

  /** The chosen file, unless there is none. */
  file(name: string): File | undefined {
    const value = this.data.get(name);
    return value instanceof File && value.name ? value : undefined;
  }
}

export interface FormProps {
  /** The words on the button. */
  submit: string;
  danger?: boolean;
  onSubmit: (filled: Filled) => Promise<unknown>;
  /** Buttons beside it. */
  beside?: ReactNode;
  children?: ReactNode;
}

/** After a failure the fields keep what was typed, and the cause stands above the button. */
export function Form({ submit, danger, onSubmit, beside, children }: FormProps) {
  const { pending, failure, run } = useAction();
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const filled = new Filled(new FormData(event.currentTarget));
        run(() => onSubmit(filled));
      }}
    >
      {children}
      {failure && <Problem failure={failure} />}
      <div className="buttons">
        {beside}
        <Button type="submit" look={danger ? "danger" : "primary"} isPending={pending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
