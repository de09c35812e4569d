import { Check, Copy, LoaderCircle, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button as AriaButton, type ButtonProps } from "react-aria-components";
import { Failure } from "../backend/failure";
import { useAction } from "../data";
import { toast } from "./Toasts";

interface Props extends Omit<ButtonProps, "children" | "className"> {
  look?: "primary" | "danger" | "quiet";
  icon?: LucideIcon;
  children?: ReactNode;
}

/** React Aria's own `isPending` announces the button by its id, which dangles once a dialog has closed. */
export function Button({ look, icon: Icon, children, isPending, onPress, ...rest }: Props) {
  return (
    <AriaButton
      {...rest}
      aria-disabled={isPending || undefined}
      onPress={isPending ? undefined : onPress}
      className={`button ${look ?? ""} ${children ? "" : "square"}`}
    >
      {isPending ? <LoaderCircle className="spinner" /> : Icon && <Icon />}
      {children}
    </AriaButton>
  );
}

/** Makes a change that needs no question, and says how it went. */
export function ActionButton({ action, done, ...rest }: Props & { action: () => Promise<unknown>; done: string }) {
  const { pending, run } = useAction();
  const attempt = () =>
    action().then(
      () => toast(done),
      (error) => toast(Failure.from(error)),
    );
  return <Button {...rest} isPending={pending} onPress={() => run(attempt)} />;
}

export function CopyButton({ text, children, ...rest }: Props & { text: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      toast(new Failure("denied", "the browser did not allow copying", "Select the text and copy it."));
    }
  }
  return (
    <Button {...rest} icon={copied ? Check : Copy} onPress={() => void copy()} onBlur={() => setCopied(false)}>
      {children}
    </Button>
  );
}
