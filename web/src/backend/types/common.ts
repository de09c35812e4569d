/** RFC 3339. */
export type Time = string;

export interface Page<T> {
  items: T[];
  /** Asks for the next page. Absent or null on the last. */
  next?: string | null;
  /** How many match in all, if that is known. */
  total?: number | null;
}

/** Steers long work. Once `signal` is aborted the call rejects, and nothing is half stored. */
export interface Transfer {
  signal: AbortSignal;
  onProgress: (bytesDone: number) => void;
}
