// One dialog at a time. It belongs to the shell, since the row that opened it may scroll away or change.

import { X } from "lucide-react";
import { Fragment, useEffect, useSyncExternalStore, type ReactNode } from "react";
import { Dialog as AriaDialog, Heading, Modal, ModalOverlay } from "react-aria-components";
import { Failure } from "../backend/failure";
import { undisguised } from "../format";
import { Button } from "./Button";
import { Form, type Filled, type FormProps } from "./Form";
import { toast } from "./Toasts";
import { Watched } from "./watched";

const current = new Watched<{ serial: number; dialog: ReactNode }>({ serial: 0, dialog: null });

let opener: Element | null = null;

export function show(dialog: ReactNode): void {
  if (dialog !== null && current.get().dialog === null) opener = focusedControl();
  current.set({ serial: current.get().serial + 1, dialog });
}

export const closeDialog = () => show(null);

/** A menu stands for its button, which labels it. */
function focusedControl(): Element | null {
  const button = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return button ? document.getElementById(button) : document.activeElement;
}

/** React Aria can lose the way back when a menu closes just as a dialog opens. */
function FocusReturn() {
  useEffect(() => {
    const giveBack = () => document.activeElement === document.body && opener instanceof HTMLElement && opener.focus();
    return () => void requestAnimationFrame(giveBack);
  }, []);
  return null;
}

export function Dialogs() {
  const { serial, dialog } = useSyncExternalStore(current.subscribe, current.get);
  useEffect(() => {
    addEventListener("hashchange", closeDialog);
    return () => removeEventListener("hashchange", closeDialog);
  }, []);
  return (
    <ModalOverlay className="overlay" isOpen={dialog !== null} onOpenChange={closeDialog}>
      <Modal className="modal">
        <Fragment key={serial}>{dialog}</Fragment>
        <FocusReturn />
      </Modal>
    </ModalOverlay>
  );
}

interface DialogProps {
  title: string;
  wide?: boolean;
  /** Buttons beside the title. */
  tools?: ReactNode;
  children: ReactNode;
}

export function Dialog({ title, wide, tools, children }: DialogProps) {
  return (
    <AriaDialog className={wide ? "dialog wide" : "dialog"}>
      <div className="row">
        <Heading slot="title" className="grow">
          {undisguised(title)}
        </Heading>
        {tools}
        <Button look="quiet" icon={X} aria-label="Close" onPress={closeDialog} />
      </div>
      {children}
    </AriaDialog>
  );
}

/** Tells what is too important for a toast. */
export function NewsDialog({ title, beside, children }: DialogProps & { beside?: ReactNode }) {
  return (
    <Dialog title={title}>
      {children}
      <div className="buttons">
        {beside}
        <Button look="primary" onPress={closeDialog}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}

interface FormDialogProps extends Omit<FormProps, "onSubmit" | "beside"> {
  title: string;
  /** Answers with the news of its success, or with the dialog that comes next. */
  onSubmit: (filled: Filled) => Promise<string | { next: ReactNode }>;
}

export function FormDialog({ title, onSubmit, ...form }: FormDialogProps) {
  async function submit(filled: Filled) {
    const { serial } = current.get();
    // The dialog may be closed while the work goes on. Its outcome must still be told.
    const isOpen = () => current.get().serial === serial;
    try {
      const outcome = await onSubmit(filled);
      if (typeof outcome !== "string") return show(outcome.next);
      if (isOpen()) closeDialog();
      toast(outcome);
    } catch (error) {
      if (isOpen()) throw error;
      toast(Failure.from(error));
    }
  }
  return (
    <Dialog title={title}>
      <Form {...form} onSubmit={submit} beside={<Button onPress={closeDialog}>Cancel</Button>} />
    </Dialog>
  );
}
