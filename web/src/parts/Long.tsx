// Lists and tables of any length: past a few hundred rows, only those near the screen are in the document.

import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useState, type KeyboardEvent, type ReactNode } from "react";
import { Failure } from "../backend/failure";
import { Button } from "./Button";
import { Problem } from "./States";

/** Up to here every row is drawn, so that the browser's own search finds it. */
const SHORT = 200;

interface Rows<T> {
  label: string;
  items: T[];
  keyOf: (item: T) => string;
  /** A row's usual height, in pixels. */
  height: number;
  children: (item: T, index: number) => ReactNode;
}

function useVisibleRows<T>({ items, height }: Rows<T>) {
  const [list, setList] = useState<HTMLElement | null>(null);
  const top = list ? Math.round(list.getBoundingClientRect().top + scrollY) : 0;
  const virtual = useWindowVirtualizer({
    count: items.length,
    estimateSize: () => height,
    overscan: 10,
    scrollMargin: top,
    initialOffset: () => scrollY,
    useFlushSync: false,
  });
  const visible = virtual.getVirtualItems();
  const [first, last] = [visible[0], visible.at(-1)];
  const isCut = items.length > SHORT && first && last;
  const indexes = isCut ? visible.map((row) => row.index) : [...items.slice(0, SHORT).keys()];
  return {
    setList,
    measure: virtual.measureElement,
    rows: indexes.map((index) => ({ index, item: items[index]! })),
    above: isCut ? first.start - top : 0,
    below: isCut ? virtual.getTotalSize() - (last.end - top) : 0,
  };
}

/** The arrow keys go to the same control of the next row. */
function step(event: KeyboardEvent) {
  const target = event.target as HTMLElement;
  const row = target.closest("[data-index]");
  const next = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[event.key];
  if (!row || !next || event.defaultPrevented) return;
  const controls = (within: Element) => [...within.querySelectorAll<HTMLElement>("a, button, input, summary")];
  const candidates = controls(next);
  (candidates[controls(row).indexOf(target)] ?? candidates[0])?.focus();
  event.preventDefault();
}

export function LongList<T>(props: Rows<T> & { className: string }) {
  const { setList, measure, rows, above, below } = useVisibleRows(props);
  const padding = { paddingTop: above, paddingBottom: below };
  return (
    <ul ref={setList} className={`long ${props.className}`} aria-label={props.label} style={padding} onKeyDown={step}>
      {rows.map(({ index, item }) => (
        <li
          key={props.keyOf(item)}
          ref={measure}
          data-index={index}
          aria-posinset={index + 1}
          aria-setsize={props.items.length}
        >
          {props.children(item, index)}
        </li>
      ))}
    </ul>
  );
}

/** `head` and `children` give the cells of a row. */
export function LongTable<T>(props: Rows<T> & { head: ReactNode }) {
  const { setList, measure, rows, above, below } = useVisibleRows(props);
  return (
    <table className="long" aria-label={props.label} aria-rowcount={props.items.length + 1}>
      <thead>
        <tr aria-rowindex={1}>{props.head}</tr>
      </thead>
      <tbody ref={setList} onKeyDown={step}>
        {above > 0 && <tr aria-hidden style={{ height: above }} />}
        {rows.map(({ index, item }) => (
          <tr key={props.keyOf(item)} ref={measure} data-index={index} aria-rowindex={index + 2}>
            {props.children(item, index)}
          </tr>
        ))}
        {below > 0 && <tr aria-hidden style={{ height: below }} />}
      </tbody>
    </table>
  );
}

interface Pages {
  hasNextPage: boolean;
  isFetching: boolean;
  isFetchNextPageError: boolean;
  error: Error | null;
  fetchNextPage: () => Promise<unknown>;
}

/** Stands below a list, and asks for its next page on coming near the screen. */
export function More({ of: { hasNextPage, isFetching, isFetchNextPageError, error, fetchNextPage } }: { of: Pages }) {
  const [marker, setMarker] = useState<HTMLElement | null>(null);
  useEffect(() => {
    if (!marker || isFetching) return;
    const onSight = (seen: IntersectionObserverEntry[]) => void (seen.at(-1)?.isIntersecting && fetchNextPage());
    const observer = new IntersectionObserver(onSight, { rootMargin: "1500px" });
    observer.observe(marker);
    return () => observer.disconnect();
  }, [marker, isFetching, fetchNextPage]);

  if (!hasNextPage) return null;
  if (isFetchNextPageError) return <Problem failure={Failure.from(error)} retry={() => void fetchNextPage()} />;
  return (
    <div ref={setMarker} className="more">
      <Button isPending={isFetching} onPress={() => void fetchNextPage()}>
        Show more
      </Button>
    </div>
  );
}
