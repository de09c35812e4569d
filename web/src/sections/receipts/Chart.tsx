import { useQuery } from "@tanstack/react-query";
import type { Receipts, Tally } from "../../backend/types";
import { number } from "../../format";
import { Panel } from "../../parts/Layout";
import { Answered } from "../../parts/States";

const DAYS = 30;
const DAY_MS = 86_400_000;
const DATE = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

const dateOf = ({ day }: Tally) => DATE.format(new Date(day));

export function Chart({ receipts }: { receipts: Receipts }) {
  const tally = useQuery({ queryKey: ["tally"], queryFn: () => receipts.tally(DAYS), select: withEveryDay });
  return (
    <Panel title={`The last ${DAYS} days`}>
      <Answered to={tally}>
        {(days) => (
          <div className="chart">
            <Series days={days} of="masked" />
            <Series days={days} of="refused" />
            <p className="axis">
              <span>{days[0] && dateOf(days[0])}</span>
              <span>Today</span>
            </p>
          </div>
        )}
      </Answered>
    </Panel>
  );
}

function withEveryDay(tally: Tally[]): Tally[] {
  return Array.from({ length: DAYS }, (_, index) => {
    const day = new Date(Date.now() - (DAYS - 1 - index) * DAY_MS).toISOString().slice(0, 10);
    return tally.find((counted) => counted.day === day) ?? { day, masked: 0, refused: 0 };
  });
}

/** Each has a scale of its own, since one refusal matters beside a thousand maskings. */
function Series({ days, of }: { days: Tally[]; of: "masked" | "refused" }) {
  const most = Math.max(1, ...days.map((day) => day[of]));
  const total = days.reduce((sum, day) => sum + day[of], 0);
  const inWords = (day: Tally) => `${dateOf(day)}: ${number(day[of])}`;
  const summary =
    days
      .filter((day) => day[of] > 0)
      .map(inWords)
      .join("; ") || "none";
  return (
    <>
      <p>
        <span className="total">{number(total)}</span> <span className="muted">{of}</span>
      </p>
      <div className={`bars ${of}`} role="img" aria-label={`Chart of what was ${of} each day. ${summary}`}>
        {days.map((day) => (
          <div
            key={day.day}
            title={inWords(day)}
            className={day[of] > 0 ? "some" : undefined}
            style={{ height: `${(100 * day[of]) / most}%` }}
          />
        ))}
      </div>
    </>
  );
}
