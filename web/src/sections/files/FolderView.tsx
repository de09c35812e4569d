import { CloudUpload, Download, FolderInput, History, SearchX, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Place } from "../../backend/types";
import { useBackend, useSettled } from "../../data";
import { count, number } from "../../format";
import { Button } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { SearchBox } from "../../parts/Fields";
import { Answered, Empty } from "../../parts/States";
import { href } from "../../route";
import { DeleteDialog, MoveDialog } from "./dialogs";
import { FileTable } from "./FileTable";
import { keyOfItem, placeOf, useListing, type Item } from "./listing";
import { Trail } from "./Trail";
import { download } from "./transfers";

/** A back end may cut a search short here. */
const MOST_FOUND = 1000;

export function FolderView({ folder }: { folder: Place }) {
  const { holder } = folder;
  const [typed, setTyped] = useState("");
  const search = useSettled(typed);
  const listing = useListing(folder, search);
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const selected = ticked.size > 0 ? (listing.data?.filter((item) => ticked.has(keyOfItem(item))) ?? []) : [];

  const nothing = search ? (
    <Empty icon={SearchX} title="No file matches">
      Names are searched in this folder and all below it.
    </Empty>
  ) : (
    <Empty icon={CloudUpload} title="Nothing here yet">
      Drop files or folders anywhere on this page.{folder.path && " A folder is kept once it holds a file."}
    </Empty>
  );
  return (
    <>
      <div className="toolbar">
        <Trail folder={folder} />
        {holder && (
          <a className="button quiet" href={href("files/points", { of: holder })}>
            <History /> Restore points
          </a>
        )}
        <a className="button quiet" href={href("files/removed", { of: holder })}>
          <Trash2 /> Bin
        </a>
        <SearchBox label="Search" value={typed} onChange={setTyped} />
      </div>
      {selected.length > 0 && <Selection items={selected} folder={folder} onClear={() => setTicked(new Set())} />}
      <Answered to={listing}>
        {(items) =>
          items.length === 0 ? (
            nothing
          ) : (
            <>
              <FileTable items={items} holder={holder} withFolders={search !== ""} ticked={ticked} onTick={setTicked} />
              <p className="muted small">
                {count(items.length, "item")}
                {search && items.length >= MOST_FOUND && ". There may be more: type more of the name."}
              </p>
            </>
          )
        }
      </Answered>
    </>
  );
}

function Selection({ items, folder, onClear }: { items: Item[]; folder: Place; onClear: () => void }) {
  const { files } = useBackend();
  const { holder } = folder;
  const downloadAll = () => items.forEach((item) => download(files, placeOf(item, holder), item.bytes));
  return (
    <div className="selection raised" role="group" aria-label="Selection">
      <span className="strong">{number(items.length)} selected</span>
      {items.every((item) => item.kind === "file") && (
        <Button look="quiet" icon={Download} onPress={downloadAll}>
          Download
        </Button>
      )}
      <Button look="quiet" icon={FolderInput} onPress={() => show(<MoveDialog items={items} holder={holder} />)}>
        Move
      </Button>
      <Button look="quiet" icon={Trash2} onPress={() => show(<DeleteDialog items={items} holder={holder} />)}>
        Delete
      </Button>
      <Button look="quiet" onPress={onClear}>
        Clear
      </Button>
    </div>
  );
}
