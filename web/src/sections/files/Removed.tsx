import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useBackend } from "../../data";
import { size } from "../../format";
import { ActionButton } from "../../parts/Button";
import { LongTable } from "../../parts/Long";
import { Answered, Empty } from "../../parts/States";
import { Name, When } from "../../parts/Text";
import { Trail } from "./Trail";

export function Removed({ holder }: { holder?: string }) {
  const { files } = useBackend();
  const top = { holder, path: "" };
  const removed = useQuery({ queryKey: ["removed", holder], queryFn: () => files.removed(top) });
  const head = (
    <>
      <th>Name</th>
      <th className="date optional">Deleted</th>
      <th className="amount optional">Size</th>
      <th className="actions worded">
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
              <p className="muted">
                These still take up room. <code>tacita drive rm --purge</code> erases one for good.
              </p>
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
                    <td className="actions worded">
                      <ActionButton action={() => files.restore({ holder, path })} done="Restored">
                        Restore
                      </ActionButton>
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
