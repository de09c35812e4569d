import { useQuery } from "@tanstack/react-query";
import { History as Clock } from "lucide-react";
import type { History, Point } from "../../backend/types";
import { moment } from "../../format";
import { Button } from "../../parts/Button";
import { FormDialog, show } from "../../parts/Dialog";
import { Answered, Empty, NeedsDaemon } from "../../parts/States";
import { Badge, Name } from "../../parts/Text";
import { ChangesDialog } from "./Changes";
import { Trail } from "./Trail";

/** The saved states of an agent's memory files. */
export function Points({ history, holder }: { history: History; holder: string }) {
  const points = useQuery({ queryKey: ["points", holder], queryFn: () => history.points(holder) });
  const { restorePoint } = history;

  function showChanges(point: Point, before?: Point) {
    const lead = before
      ? `From ${moment(before.time)} to ${moment(point.time)}.`
      : "This is the earliest point, so all of it is new.";
    show(
      <ChangesDialog
        id={point.version}
        lead={lead}
        ask={() => history.diffPoints(holder, before?.version, point.version)}
      />,
    );
  }

  function confirm(point: Point, restore: NonNullable<typeof restorePoint>) {
    show(
      <FormDialog
        title="Restore this point?"
        submit="Restore"
        onSubmit={() => restore(holder, point.version).then(() => "Restored")}
      >
        <p>
          The memory of <Name>{holder}</Name> goes back to {moment(point.time)}. What it holds now is first saved as an
          undo point.
        </p>
        {!point.made_here && (
          <p className="notice warn">
            This device's mirror did not make this point. Read its changes first: the agent will take them as its own
            memory.
          </p>
        )}
      </FormDialog>,
    );
  }

  return (
    <>
      <div className="toolbar">
        <Trail folder={{ holder, path: "" }} page="Restore points" />
      </div>
      <Answered to={points}>
        {(points) =>
          points.length === 0 ? (
            <Empty icon={Clock} title="No restore point yet">
              One is saved when the agent's memory has changed and then rested.
            </Empty>
          ) : (
            <ul className="lines">
              {points
                .map((point, index) => (
                  <li key={point.version} className="row wrap">
                    <span className="emblem plain">
                      <Clock />
                    </span>
                    <div className="grow">
                      <p className="strong">
                        {moment(point.time)} {point.undo && <Badge>Undo point</Badge>}
                      </p>
                      <p className="muted small">
                        Made on <Name>{point.device}</Name>
                      </p>
                    </div>
                    <Button onPress={() => showChanges(point, points[index - 1])}>Show changes</Button>
                    {restorePoint && <Button onPress={() => confirm(point, restorePoint)}>Restore</Button>}
                  </li>
                ))
                .reverse()}
            </ul>
          )
        }
      </Answered>
      {!restorePoint && <NeedsDaemon what="Putting a point back" />}
    </>
  );
}
