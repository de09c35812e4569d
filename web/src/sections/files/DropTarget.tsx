import { CloudUpload } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Failure } from "../../backend/failure";
import { Name } from "../../parts/Text";
import { toast } from "../../parts/Toasts";
import type { Picked } from "./transfers";

/** While it is mounted, the whole window takes dropped files and folders. */
export function DropTarget({ folder, onDrop }: { folder: string; onDrop: (picked: Picked[]) => void }) {
  const [isOver, setOver] = useState(false);
  const take = useEffectEvent((dropped: DataTransfer) => {
    const unreadable = new Failure(
      "usage",
      "the browser could not read all that was dropped",
      "Nothing was uploaded. Check the files' permissions.",
    );
    filesOf(dropped).then(onDrop, () => toast(unreadable));
  });

  useEffect(() => {
    const listening = new AbortController();
    const listen = (type: "dragover" | "dragleave" | "drop", act: (event: DragEvent, dragged: DataTransfer) => void) =>
      addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && act(event, event.dataTransfer), {
        signal: listening.signal,
      });
    listen("dragover", () => setOver(true));
    listen("dragleave", (event) => setOver(event.relatedTarget !== null));
    listen("drop", (_, dragged) => {
      setOver(false);
      take(dragged);
    });
    return () => listening.abort();
  }, []);

  if (!isOver) return null;
  return (
    <div className="drop-target">
      <p className="toast">
        <CloudUpload />{" "}
        <span>
          Drop to upload to <Name>{folder}</Name>
        </span>
      </p>
    </div>
  );
}

async function filesOf(dropped: DataTransfer): Promise<Picked[]> {
  // The items are gone once the event has been handled, so all are taken before the first wait.
  const items = [...dropped.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const picked: Picked[] = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry, picked);
    else if (file) picked.push({ path: file.name, file });
  }
  return picked;
}

async function walk(entry: FileSystemEntry, picked: Picked[]): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail));
    picked.push({ path: entry.fullPath.slice(1), file });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const read = () => new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
  for (let batch = await read(); batch.length > 0; batch = await read()) {
    for (const child of batch) await walk(child, picked);
  }
}
