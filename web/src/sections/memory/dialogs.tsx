import { useState, type ClipboardEvent } from "react";
import type { Card, Draft, Memory } from "../../backend/types";
import { count, number } from "../../format";
import { Dialog, FormDialog } from "../../parts/Dialog";
import { Choice, Choices, Field, TextBox } from "../../parts/Fields";
import type { Filled } from "../../parts/Form";
import { NeedsDaemon } from "../../parts/States";
import { ownTitle } from "./title";

const LONGEST_CARD = 1500;
const BLANK: Draft = { text: "", title: "", tags: [], visibility: "private" };

/** `prefix` tells several cards in one form apart. */
export function CardFields({
  card,
  prefix = "",
  autoFocus,
}: {
  card: Omit<Draft, "visibility">;
  prefix?: string;
  autoFocus?: boolean;
}) {
  const [length, setLength] = useState([...card.text].length);
  return (
    <>
      <TextBox
        label="Text"
        name={`${prefix}text`}
        defaultValue={card.text}
        required
        autoFocus={autoFocus}
        onChange={(event) => setLength([...event.target.value].length)}
        hint={`${number(length)} of ${number(LONGEST_CARD)} characters. A secret is refused.`}
      />
      <div className="pair">
        <Field label="Title" name={`${prefix}title`} defaultValue={card.title} />
        <Field
          label="Tags"
          name={`${prefix}tags`}
          defaultValue={card.tags.join(", ")}
          hint="Up to 3, between commas."
        />
      </div>
    </>
  );
}

export function draftOf(filled: Filled, prefix = ""): Draft {
  return {
    text: filled.text(`${prefix}text`),
    title: filled.text(`${prefix}title`),
    tags: filled.list(`${prefix}tags`),
    visibility: filled.text("visibility") === "public" ? "public" : "private",
  };
}

function Visibility({ of }: { of: Draft }) {
  const choice = (value: Draft["visibility"]) => ({
    type: "radio",
    name: "visibility",
    value,
    defaultChecked: of.visibility === value,
  });
  return (
    <Choices legend="Visibility">
      <Choice label="Private" {...choice("private")} />
      <Choice
        label="Public"
        hint="Marks it as fit to publish. It is stored encrypted all the same."
        {...choice("public")}
      />
    </Choices>
  );
}

export function AddDialog({ memory }: { memory: Memory }) {
  return (
    <FormDialog
      title="New card"
      submit="Save"
      onSubmit={(filled) => memory.add(draftOf(filled)).then(() => "Card saved")}
    >
      <CardFields card={BLANK} autoFocus />
      <Visibility of={BLANK} />
    </FormDialog>
  );
}

export function EditDialog({ card, memory }: { card: Card; memory: Memory }) {
  const before = { ...card, title: ownTitle(card) };
  async function save(filled: Filled) {
    // Only what was changed is sent: a card is shown with stored values masked, and that is not its text.
    const changes = Object.entries(draftOf(filled)).filter(
      ([field, value]) => String(value) !== String(before[field as keyof Draft]),
    );
    if (changes.length > 0) await memory.edit(card.id, Object.fromEntries(changes));
    return "Card saved";
  }
  return (
    <FormDialog title="Edit card" submit="Save" onSubmit={save}>
      <CardFields card={before} autoFocus />
      <Visibility of={card} />
    </FormDialog>
  );
}

export function ForgetDialog({ card, memory }: { card: Card; memory: Memory }) {
  return (
    <FormDialog
      title="Forget this card?"
      submit="Forget"
      danger
      onSubmit={() => memory.forget(card.id).then(() => "Card forgotten")}
    >
      <blockquote className="written brief" dir="auto">
        {card.text}
      </blockquote>
      <p>It is erased here at once, and on your remotes and other devices as they sync. This cannot be undone.</p>
    </FormDialog>
  );
}

export function PasteDialog({ memory: { importPage } }: { memory: Memory }) {
  const [copied, setCopied] = useState<{ text: string; html: string }>();
  if (!importPage)
    return (
      <Dialog title="Paste a page">
        <NeedsDaemon what="Cutting a page into cards" />
      </Dialog>
    );

  // Text copied from a web page also comes as HTML, whose headings and tables make better cards.
  function keepHtml({ clipboardData }: ClipboardEvent) {
    const [text, html] = [clipboardData.getData("text/plain"), clipboardData.getData("text/html")];
    setCopied(
      /<(h[1-6]|table)\b/i.test(html)
        ? { text: text.replaceAll("\r\n", "\n").trim(), html: `<!doctype html>${html}` }
        : undefined,
    );
  }
  const cut = async (filled: Filled) => {
    const text = filled.text("page");
    const { added, known, forgotten } = await importPage(copied?.text === text ? copied.html : text);
    const notes = [
      `${count(added, "card")} added`,
      known > 0 && `${number(known)} known already`,
      forgotten > 0 && `${number(forgotten)} left forgotten`,
    ];
    return notes.filter(Boolean).join(", ");
  };
  return (
    <FormDialog title="Paste a page" submit="Make cards" onSubmit={cut}>
      <TextBox
        label="Page"
        name="page"
        rows={12}
        required
        autoFocus
        onPaste={keepHtml}
        hint="Text, Markdown or HTML. It is cut at headings and paragraphs, in the author's own words."
      />
    </FormDialog>
  );
}
