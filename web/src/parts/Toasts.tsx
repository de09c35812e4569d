import { CircleCheck, X } from "lucide-react";
import { useEffect, useSyncExternalStore } from "react";
import type { Failure } from "../backend/failure";
import { FailureText } from "./Text";
import { Watched } from "./watched";

const current = new Watched<{ news: string | Failure } | null>(null);

/** Good news leaves by itself. A failure stays until it is dismissed. */
export function toast(news: string | Failure): void {
  current.set({ news });
}

export function Toasts() {
  const shown = useSyncExternalStore(current.subscribe, current.get);
  useEffect(() => {
    if (typeof shown?.news !== "string") return;
    const timer = setTimeout(() => current.set(null), 5000);
    return () => clearTimeout(timer);
  }, [shown]);

  const news = shown?.news;
  return (
    <div className="toasts" role="status" data-react-aria-top-layer>
      {typeof news === "string" && (
        <p className="toast">
          <CircleCheck /> {news}
        </p>
      )}
      {typeof news === "object" && (
        <div className="notice bad raised" role="alert">
          <FailureText failure={news} />
          <button className="button quiet square" aria-label="Dismiss" onClick={() => current.set(null)}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
