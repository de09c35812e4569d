import { useQuery } from "@tanstack/react-query";
import { ArchiveRestore, Camera, ChevronRight, SearchX } from "lucide-react";
import { useState } from "react";
import type { History, Snapshot } from "../../backend/types";
import { COSTLY, useSettled } from "../../data";
import { count, moment, size, undisguised } from "../../format";
import { Button } from "../../parts/Button";
import { FormDialog, NewsDialog, show } from "../../parts/Dialog";
import { SearchBox } from "../../parts/Fields";
import { LongList, LongTable } from "../../parts/Long";
import { Answered, Empty, NeedsDaemon } from "../../parts/States";
import { Badge, Name } from "../../parts/Text";
import { href, useRoute } from "../../route";
import { ChangesDialog } from "./Changes";

export function Snapshots({ history }: { history: History }) {
  const { rest: id } = useRoute();
  const snapshots = useQuery({
    queryKey: ["snapshots"],
    queryFn: history.snapshots,
    select: (all) => all.toReversed(),
  });
  return (
    <Answered to={snapshots}>
      {(newestFirst) => {
        const opened = newestFirst.find((snapshot) => snapshot.id === id);
        if (opened) return <Contents history={history} snapshot={opened} />;
        if (newestFirst.length === 0) {
          return (
            <Empty icon={Camera} title="No snapshot yet">
              <code>tacita snapshot track</code> keeps the history of a folder on your disk.
            </Empty>
          );
        }
        return (
          <LongList className="lines" label="Snapshots" items={newestFirst} keyOf={({ id }) => id} height={66}>
            {(snapshot, index) => {
              const before = newestFirst.find(
                (other, at) =>
                  at > index && other.shelf === snapshot.shelf && String(other.paths) === String(snapshot.paths),
              );
              return <Line history={history} snapshot={snapshot} before={before} />;
            }}
          </LongList>
        );
      }}
    </Answered>
  );
}

function Line({
  history: { diffSnapshots },
  snapshot,
  before,
}: {
  history: History;
  snapshot: Snapshot;
  before?: Snapshot;
}) {
  const { id, time, label, paths, files, bytes, device, agent, partial } = snapshot;
  const changes = before && diffSnapshots && (
    <ChangesDialog
      id={id}
      lead={`From ${moment(before.time)} to ${moment(time)}.`}
      ask={() => diffSnapshots(before.id, id)}
    />
  );
  return (
    <div className="row wrap">
      <span className="emblem plain">
        <Camera />
      </span>
      <div className="grow">
        <p>
          <a className="opener strong" href={href(`files/snapshots/${id}`)}>
            {moment(time)}
          </a>{" "}
          {label && (
            <Badge>
              <Name>{label}</Name>
            </Badge>
          )}{" "}
          {partial && <Badge tone="warn">Partial</Badge>}
        </p>
        <p className="muted small">
          <Name>{paths.join(", ")}</Name> · {count(files, "file")} · {size(bytes)} · <Name>{agent ?? device}</Name>
        </p>
      </div>
      {changes && <Button onPress={() => show(changes)}>Show changes</Button>}
    </div>
  );
}

function Restored({ folder }: { folder: string }) {
  return (
    <NewsDialog title="It is restored">
      <output className="code" aria-label="Its folder">
        {folder}
      </output>
    </NewsDialog>
  );
}

function Contents({ history, snapshot: { id, time } }: { history: History; snapshot: Snapshot }) {
  const { restoreSnapshot } = history;
  const [typed, setTyped] = useState("");
  const search = useSettled(typed).toLowerCase();
  const files = useQuery({
    queryKey: ["snapshot", id],
    queryFn: () => history.snapshotFiles(id),
    select: (all) => all.filter(({ path }) => path.toLowerCase().includes(search)),
    ...COSTLY,
  });
  const restore =
    restoreSnapshot &&
    ((only?: string) =>
      show(
        <FormDialog
          title={`Restore ${only ?? "this snapshot"}`}
          submit="Restore"
          onSubmit={async () => ({ next: <Restored folder={await restoreSnapshot(id, only)} /> })}
        >
          <p>It is written to a new folder on this machine. Nothing is overwritten.</p>
        </FormDialog>,
      ));
  return (
    <>
      <div className="toolbar">
        <nav className="trail grow" aria-label="Path">
          <span>
            <a href={href("files/snapshots")}>All</a>
            <ChevronRight />
          </span>
          <h2>{moment(time)}</h2>
        </nav>
        {restore && <Button onPress={() => restore()}>Restore</Button>}
        <SearchBox label="Search" value={typed} onChange={setTyped} />
      </div>
      {!restore && <NeedsDaemon what="Restoring a snapshot" />}
      <Answered to={files}>
        {(files) =>
          files.length === 0 ? (
            <Empty icon={SearchX} title="No file matches" />
          ) : (
            <LongTable
              label="Contents"
              items={files}
              keyOf={({ path }) => path}
              height={49}
              head={
                <>
                  <th>Name</th>
                  <th className="amount">Size</th>
                  {restore && (
                    <th className="actions">
                      <span className="unseen">Actions</span>
                    </th>
                  )}
                </>
              }
            >
              {({ path, bytes }) => (
                <>
                  <td className="clip">
                    <Name>{path}</Name>
                  </td>
                  <td className="amount">{size(bytes)}</td>
                  {restore && (
                    <td className="actions">
                      <Button
                        look="quiet"
                        icon={ArchiveRestore}
                        aria-label={`Restore ${undisguised(path)}`}
                        onPress={() => restore(path)}
                      />
                    </td>
                  )}
                </>
              )}
            </LongTable>
          )
        }
      </Answered>
    </>
  );
}
