import { useQuery } from "@tanstack/react-query";
import { Bot, Camera, FolderPlus, HardDrive, Upload } from "lucide-react";
import type { Place } from "../../backend/types";
import { useBackend } from "../../data";
import { Button } from "../../parts/Button";
import { show } from "../../parts/Dialog";
import { PageHeader } from "../../parts/Layout";
import { NeedsDaemon } from "../../parts/States";
import { Name } from "../../parts/Text";
import { href, useRoute } from "../../route";
import { NewFolderDialog } from "./dialogs";
import { DropTarget } from "./DropTarget";
import { FolderView } from "./FolderView";
import { driveName, folderLink, nameOf } from "./paths";
import { Points } from "./Points";
import { Removed } from "./Removed";
import { Snapshots } from "./Snapshots";
import { upload } from "./transfers";

export function Files() {
  const { files, history } = useBackend();
  const { page, query } = useRoute();
  const holder = query.get("of") ?? undefined;
  const folder = { holder, path: query.get("in") ?? "" };
  const holders = useQuery({ queryKey: ["holders"], queryFn: files.holders }).data ?? [];
  const current = (isCurrent: boolean) => ({ "aria-current": isCurrent ? ("true" as const) : undefined });

  function content() {
    if (page === "snapshots")
      return history ? <Snapshots history={history} /> : <NeedsDaemon what="Opening snapshots" />;
    if (page === "points" && holder)
      return history ? <Points history={history} holder={holder} /> : <NeedsDaemon what="Opening restore points" />;
    if (page === "removed") return <Removed holder={holder} />;
    return <FolderView key={folderLink(folder)} folder={folder} />;
  }

  return (
    <>
      <PageHeader title="Files">{page === "" && <Additions folder={folder} />}</PageHeader>
      <nav className="tabs" aria-label="Drives">
        {[undefined, ...holders].map((name) => (
          <a
            key={name ?? ""}
            href={folderLink({ holder: name, path: "" })}
            {...current(page !== "snapshots" && name === holder)}
          >
            {name ? <Bot /> : <HardDrive />} <Name>{driveName(name)}</Name>
          </a>
        ))}
        <a href={href("files/snapshots")} {...current(page === "snapshots")}>
          <Camera /> Snapshots
        </a>
      </nav>
      {content()}
    </>
  );
}

function Additions({ folder }: { folder: Place }) {
  const { files } = useBackend();
  function uploadChosen(input: HTMLInputElement) {
    upload(
      files,
      folder,
      [...(input.files ?? [])].map((file) => ({ path: file.name, file })),
    );
    // Or choosing the same file again would not count as a change.
    input.value = "";
  }
  return (
    <>
      <Button icon={FolderPlus} onPress={() => show(<NewFolderDialog within={folder} />)}>
        New folder
      </Button>
      <label className="button primary picker">
        <Upload /> Upload
        <input type="file" multiple onChange={(event) => uploadChosen(event.target)} />
      </label>
      <DropTarget
        folder={nameOf(folder.path) || driveName(folder.holder)}
        onDrop={(picked) => upload(files, folder, picked)}
      />
    </>
  );
}
