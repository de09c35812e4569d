import { CornerLeftUp, Folder } from "lucide-react";
import { useState } from "react";
import { Failure } from "../../backend/failure";
import type { Files, Place } from "../../backend/types";
import { useBackend, useSettled } from "../../data";
import { count } from "../../format";
import { Button } from "../../parts/Button";
import { CodeDialog } from "../../parts/Code";
import { Dialog, FormDialog } from "../../parts/Dialog";
import { Choice, Choices, Field } from "../../parts/Fields";
import type { Filled } from "../../parts/Form";
import { NeedsDaemon } from "../../parts/States";
import { Name } from "../../parts/Text";
import { placeOf, relocateFolders, rememberFolder, useListing, type Item } from "./listing";
import { checkedName, driveName, join, nameOf, parentOf, tidy } from "./paths";

interface Several {
  items: Item[];
  holder?: string;
}

const MOST_FOLDERS_OFFERED = 200;

function subjectOf(items: Item[]) {
  const [only] = items;
  return only && items.length === 1 ? nameOf(only.path) : count(items.length, "item");
}

async function move(files: Files, item: Item, holder: string | undefined, to: string) {
  if (to === item.path) return;
  if (to.startsWith(`${item.path}/`))
    throw new Failure("usage", "a folder cannot go into itself", "Choose another folder.");
  if (!item.isEmpty) await files.move(placeOf(item, holder), to);
  relocateFolders({ holder, path: item.path }, to);
}

/** Acts on each item. After a failure, another try goes on where that one stopped. */
function useEach(items: Item[]) {
  const [left] = useState(() => new Set(items));
  return async (act: (item: Item) => Promise<void>) => {
    for (const item of left) {
      await act(item);
      left.delete(item);
    }
  };
}

export function NewFolderDialog({ within }: { within: Place }) {
  function create(filled: Filled) {
    rememberFolder(within, checkedName(filled.text("name")));
    return Promise.resolve("The folder is kept once it holds a file");
  }
  return (
    <FormDialog title="New folder" submit="Create" onSubmit={create}>
      <Field label="Name" name="name" required autoFocus />
    </FormDialog>
  );
}

export function RenameDialog({ item, holder }: { item: Item; holder?: string }) {
  const { files } = useBackend();
  const name = nameOf(item.path);
  const stem = item.kind === "file" && name.lastIndexOf(".") > 0 ? name.lastIndexOf(".") : name.length;
  async function rename(filled: Filled) {
    await move(files, item, holder, join(parentOf(item.path), checkedName(filled.text("name"))));
    return "Renamed";
  }
  const selectStem = (input: HTMLInputElement | null) => input?.setSelectionRange(0, stem);
  return (
    <FormDialog title="Rename" submit="Rename" onSubmit={rename}>
      <Field label="Name" name="name" defaultValue={name} required autoFocus ref={selectStem} />
    </FormDialog>
  );
}

export function MoveDialog({ items, holder }: Several) {
  const { files } = useBackend();
  const each = useEach(items);
  const [typed, setTyped] = useState(parentOf(items[0]?.path ?? ""));
  const shown = tidy(useSettled(typed));
  const moving = new Set(items.map((item) => item.path));
  const folders = useListing({ holder, path: shown }).data?.filter(
    ({ kind, path }) => kind === "folder" && !moving.has(path),
  );

  async function moveAll() {
    await each((item) => move(files, item, holder, join(tidy(typed), nameOf(item.path))));
    return "Moved";
  }
  return (
    <FormDialog title={`Move ${subjectOf(items)}`} submit="Move" onSubmit={moveAll}>
      <Field
        label="To folder"
        placeholder={driveName(holder)}
        hint="Pick one below, or type a path. A new folder is made as needed."
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        autoFocus
      />
      <div className="folders">
        {shown && (
          <Button look="quiet" icon={CornerLeftUp} onPress={() => setTyped(parentOf(shown))}>
            Up
          </Button>
        )}
        {folders?.slice(0, MOST_FOLDERS_OFFERED).map(({ path }) => (
          <Button key={path} look="quiet" icon={Folder} onPress={() => setTyped(path)}>
            <Name>{nameOf(path)}</Name>
          </Button>
        ))}
      </div>
    </FormDialog>
  );
}

export function DeleteDialog({ items, holder }: Several) {
  const { files } = useBackend();
  const each = useEach(items);
  async function remove(item: Item) {
    if (!item.isEmpty) await files.remove(placeOf(item, holder));
    relocateFolders({ holder, path: item.path });
  }
  return (
    <FormDialog
      title={`Delete ${subjectOf(items)}?`}
      submit="Delete"
      danger
      onSubmit={() => each(remove).then(() => "Moved to the bin")}
    >
      <p>
        {items.some((item) => item.kind === "folder") && "A folder goes with all that it holds. "}
        Deleted files and their versions stay in the bin, from where you can bring them back.
      </p>
    </FormDialog>
  );
}

export function ShareDialog({ folder }: { folder: Place }) {
  const { share } = useBackend().files;
  const title = `Share ${nameOf(folder.path)}`;
  if (!share)
    return (
      <Dialog title={title}>
        <NeedsDaemon what="Sharing a folder" />
      </Dialog>
    );

  const invite = async (filled: Filled) => {
    const person = filled.text("person");
    const invitation = await share(folder, person, filled.text("access") === "write" ? "write" : "read");
    return { next: <CodeDialog name={person} role="person" invitation={invitation} /> };
  };
  return (
    <FormDialog title={title} submit="Make a code" onSubmit={invite}>
      <Field
        label="Person"
        name="person"
        required
        autoFocus
        hint="A name for your own list. You pass the code on yourself."
      />
      <Choices legend="They may">
        <Choice type="radio" name="access" value="read" label="Read" defaultChecked />
        <Choice type="radio" name="access" value="write" label="Read and write" />
      </Choices>
    </FormDialog>
  );
}
