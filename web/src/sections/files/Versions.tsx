import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { Place } from "../../backend/types";
import { useBackend } from "../../data";
import { capital, moment, size } from "../../format";
import { ActionButton, Button } from "../../parts/Button";
import { Dialog } from "../../parts/Dialog";
import { Answered } from "../../parts/States";
import { Badge, Name } from "../../parts/Text";
import { nameOf } from "./paths";
import { download } from "./transfers";

export function Versions({ file }: { file: Place }) {
  const { files } = useBackend();
  const versions = useQuery({ queryKey: ["versions", file], queryFn: () => files.versions(file), gcTime: 0 });
  return (
    <Dialog title={`Versions of ${nameOf(file.path)}`}>
      <Answered to={versions}>
        {(versions) => (
          <ul className="lines">
            {versions.toReversed().map(({ version, time, bytes, change, device }, index) => (
              <li key={version} className="row">
                <div className="grow">
                  <p>{moment(time)}</p>
                  <p className="muted small">
                    {size(bytes)} · {capital(change ?? "saved")}{" "}
                    {device && (
                      <>
                        on <Name>{device}</Name>
                      </>
                    )}
                  </p>
                </div>
                {index === 0 && <Badge tone="good">Latest</Badge>}
                {index > 0 && change !== "removed" && (
                  <ActionButton
                    action={() => files.restore({ ...file, version })}
                    done="That version is the latest again"
                  >
                    Restore
                  </ActionButton>
                )}
                {change !== "removed" && (
                  <Button
                    look="quiet"
                    icon={Download}
                    aria-label="Download"
                    onPress={() => download(files, { ...file, version }, bytes)}
                  />
                )}
              </li>
            ))}
          </ul>
        )}
      </Answered>
    </Dialog>
  );
}
