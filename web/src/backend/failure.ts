export type FailureKind =
  /** The daemon's own families: refused content or damage; bad input; not allowed; no home yet. */
  | "no"
  | "usage"
  | "denied"
  | "no_home"
  /** The connection dropped. Trying again is safe. */
  | "unreachable"
  | "quota"
  /** A one-time link or code was used before, or is too old. */
  | "used_link"
  /** This back end cannot do it, and `tacita ui` can. */
  | "needs_daemon";

/** What went wrong and what to do next. Text between backticks is shown as a command. */
export class Failure extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly nextStep: string,
  ) {
    super(message);
  }

  static from(error: unknown): Failure {
    if (error instanceof Failure) return error;
    return new Failure("no", error instanceof Error ? error.message : "something went wrong", "Try again.");
  }
}
