import { Meter } from "react-aria-components";
import type { Storage } from "../../backend/types";
import { size } from "../../format";

export function StorageMeter({ storage: { bytes, quota } }: { storage: Storage }) {
  if (!quota) return <p className="storage">{size(bytes)} used</p>;
  const words = `${size(bytes)} of ${size(quota)} used`;
  return (
    <Meter className="storage" aria-label="Storage" value={bytes} maxValue={quota} valueLabel={words}>
      {({ percentage }) => (
        <>
          <div className={percentage >= 90 ? "bar full" : "bar"}>
            <div style={{ width: `${percentage}%` }} />
          </div>
          {words}
        </>
      )}
    </Meter>
  );
}
