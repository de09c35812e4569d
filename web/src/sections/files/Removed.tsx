import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import type { Files, Place } from "../../backend/types";
import { useBackend } from "../../data";
import { size, undisguised } from "../../format";
import { ActionButton, Button } from "../../parts/Button";
import { FormDialog, show } from "../../parts/Dialog";
import { LongTable } from "../../parts/Long";
import { Answered, Empty, NeedsDaemon } from "../../parts/States";
import { Name, When } from "../../parts/Text";
import { Trail } from "./Trail";

export function Removed({ holder }: { holder?: string }) {
  const { files } = useBackend();
  const { erase } = files;
  const top = { holder, path: "" };
  const removed = useQuery({ queryKey: ["removed", holder], queryFn: () => files.removed(top) });
  const head = (
    <>
      <th>Name</th>
      <th className="date optional">Deleted</th>
      <th className="amount optional">Size</th>
      <th className="actions two">
        <span className="unseen">Actions</span>
      </th>
    </>
  );
  return (
    <>
      <div className="toolbar">
        <Trail folder={top} page="Bin" />
      </div>
      <Answered to={removed}>
        {(entries) =>
          entries.length === 0 ? (
            <Empty icon={Trash2} title="The bin is empty">
              Deleted files wait here, with their versions.
            </Empty>
          ) : (
            <>
              <p className="muted">These still take up room.</p>
              {!erase && <NeedsDaemon what="Erasing a file for good" />}
              <LongTable
                label="Bin"
                items={entries}
                keyOf={({ path, version }) => `${version} ${path}`}
                height={49}
                head={head}
              >
                {({ path, time, bytes }) => (
                  <>
                    <td className="clip">
                      <Name>{path}</Name>
                    </td>
                    <td className="date optional">
                      <When time={time} />
                    </td>
                    <td className="amount optional">{size(bytes)}</td>
                    <td className="actions two">
                      <ActionButton action={() => files.restore({ holder, path })} done="Restored">
                        Restore
                      </ActionButton>
                      {erase && (
                        <Button
                          look="quiet"
                          icon={Trash2}
                          aria-label={`Erase ${undisguised(path)}`}
                          onPress={() => show(<EraseDialog file={{ holder, path }} erase={erase} />)}
                        />
                      )}
                    </td>
                  </>
                )}
              </LongTable>
            </>
          )
        }
      </Answered>
    </>
  );
}

function EraseDialog({ file, erase }: { file: Place; erase: NonNullable<Files["erase"]> }) {
  return (
    <FormDialog title={`Erase ${file.path}?`} submit="Erase" danger onSubmit={() => erase(file).then(() => "Erased")}>
      <p>
        Every version is erased, and this cannot be undone. <code>tacita snapshot prune</code> then frees the room.
      </p>
    </FormDialog>
  );
}
