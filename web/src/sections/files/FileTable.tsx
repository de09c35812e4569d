import { ArrowDown, ArrowUp, Download, FolderInput, History, Pencil, Trash2, UserPlus } from "lucide-react";
import { useMemo, useState } from "react";
import { useBackend } from "../../data";
import { size } from "../../format";
import { Button } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { LongTable } from "../../parts/Long";
import { ActionsMenu } from "../../parts/Menu";
import { Badge, Name, When } from "../../parts/Text";
import { DeleteDialog, MoveDialog, RenameDialog, ShareDialog } from "./dialogs";
import { lookOf } from "./kinds";
import { keyOfItem, placeOf, type Item } from "./listing";
import { folderLink, nameOf, parentOf } from "./paths";
import { Preview } from "./Preview";
import { download } from "./transfers";
import { Versions } from "./Versions";

const { compare } = new Intl.Collator(undefined, { numeric: true });

const ORDERS = {
  Name: (a: Item, b: Item) => compare(a.path, b.path),
  Modified: (a: Item, b: Item) => Date.parse(a.time) - Date.parse(b.time),
  Size: (a: Item, b: Item) => a.bytes - b.bytes,
};

interface Props {
  items: Item[];
  holder?: string;
  /** Whether to say which folder each is in. */
  withFolders: boolean;
  ticked: ReadonlySet<string>;
  onTick: (ticked: ReadonlySet<string>) => void;
}

export function FileTable({ items, holder, withFolders, ticked, onTick }: Props) {
  const [order, setOrder] = useState<{ by: keyof typeof ORDERS; sign: number }>({ by: "Name", sign: 1 });
  const sorted = useMemo(() => {
    const foldersFirst = (a: Item, b: Item) => Number(b.kind === "folder") - Number(a.kind === "folder");
    return items.toSorted((a, b) => foldersFirst(a, b) || order.sign * ORDERS[order.by](a, b));
  }, [items, order]);
  const isAllTicked = items.every((item) => ticked.has(keyOfItem(item)));

  function toggle(key: string) {
    const next = new Set(ticked);
    if (!next.delete(key)) next.add(key);
    onTick(next);
  }

  function heading(by: keyof typeof ORDERS, className?: string) {
    const sign = order.by === by ? order.sign : 0;
    return (
      <th className={className} aria-sort={sign === 0 ? undefined : sign > 0 ? "ascending" : "descending"}>
        <button onClick={() => setOrder({ by, sign: -sign || 1 })}>
          {by} {sign > 0 && <ArrowUp />} {sign < 0 && <ArrowDown />}
        </button>
      </th>
    );
  }

  const head = (
    <>
      <td className="tick">
        <input
          type="checkbox"
          aria-label="Select all"
          checked={isAllTicked}
          onChange={() => onTick(new Set(isAllTicked ? [] : items.map(keyOfItem)))}
        />
      </td>
      {heading("Name")}
      {heading("Modified", "date optional")}
      {heading("Size", "amount")}
      <th className="actions">
        <span className="unseen">Actions</span>
      </th>
    </>
  );
  return (
    <LongTable label="Contents" items={sorted} keyOf={keyOfItem} height={49} head={head}>
      {(item) => (
        <>
          <td className="tick">
            <input
              type="checkbox"
              aria-label={`Select ${nameOf(item.path)}`}
              checked={ticked.has(keyOfItem(item))}
              onChange={() => toggle(keyOfItem(item))}
            />
          </td>
          <td>
            <Opener item={item} holder={holder} withFolder={withFolders} />
          </td>
          <td className="date optional">
            <When time={item.time} />
          </td>
          <td className="amount">{item.isEmpty ? "empty" : size(item.bytes)}</td>
          <td className="actions">
            <Actions item={item} holder={holder} />
          </td>
        </>
      )}
    </LongTable>
  );
}

function Opener({ item, holder, withFolder }: { item: Item; holder?: string; withFolder: boolean }) {
  const { icon: Icon, tint } = lookOf(item);
  const name = <Name>{nameOf(item.path)}</Name>;
  const folder = parentOf(item.path);
  return (
    <div className="row">
      <Icon className={`kind tint ${tint}`} />
      {item.kind === "folder" ? (
        <a className="opener clip" href={folderLink({ holder, path: item.path })}>
          {name}
        </a>
      ) : (
        <button
          className="opener clip"
          onClick={() => show(<Preview file={placeOf(item, holder)} bytes={item.bytes} />)}
        >
          {name}
        </button>
      )}
      {item.shared && <Badge>Shared</Badge>}
      {Boolean(item.conflict) && <Badge tone="warn">Conflict</Badge>}
      {withFolder && folder && (
        <a className="muted small clip" href={folderLink({ holder, path: folder })}>
          in <Name>{folder}</Name>
        </a>
      )}
    </div>
  );
}

function Actions({ item, holder }: { item: Item; holder?: string }) {
  const { files } = useBackend();
  const [place, name, isFile] = [placeOf(item, holder), nameOf(item.path), item.kind === "file"];
  const save = () => download(files, place, item.bytes);
  return (
    <>
      {isFile && (
        <span className="optional">
          <Button look="quiet" icon={Download} aria-label={`Download ${name}`} onPress={save} />
        </span>
      )}
      <ActionsMenu
        label={`Actions for ${name}`}
        commands={[
          isFile && { label: "Download", icon: Download, run: save },
          !isFile &&
            !item.isEmpty &&
            !holder && { label: "Share", icon: UserPlus, run: () => show(<ShareDialog folder={place} />) },
          { label: "Rename", icon: Pencil, run: () => show(<RenameDialog item={item} holder={holder} />) },
          { label: "Move", icon: FolderInput, run: () => show(<MoveDialog items={[item]} holder={holder} />) },
          isFile && {
            label: "Versions",
            icon: History,
            run: () => show(<Versions file={{ holder, path: item.path }} />),
          },
          {
            label: "Delete",
            icon: Trash2,
            danger: true,
            run: () => show(<DeleteDialog items={[item]} holder={holder} />),
          },
        ]}
      />
    </>
  );
}
