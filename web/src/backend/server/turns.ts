// Tabs take turns with the one database, so that two can never append to a log at once.
//
// A tab keeps its turn until another waits and it has no work in hand.

import { Failure } from "../failure";

const PATIENCE_MS = 20_000;
const NUDGE_MS = 100;

export class Turns {
  private readonly nudges: BroadcastChannel;
  private turn?: Promise<() => void>;
  private working = 0;

  /** `end` must let go of all that `begin` took. */
  constructor(
    private readonly name: string,
    private readonly begin: () => Promise<void>,
    private readonly end: () => void,
  ) {
    this.nudges = new BroadcastChannel(name);
    this.nudges.onmessage = () => void this.giveWay();
  }

  async during<T>(work: () => T | Promise<T>): Promise<T> {
    this.working++;
    try {
      await (this.turn ??= this.take());
      return await work();
    } finally {
      this.working--;
    }
  }

  private async take(): Promise<() => void> {
    let release: (() => void) | undefined;
    try {
      release = await this.lock();
      await this.begin();
      return release;
    } catch (error) {
      release?.();
      this.turn = undefined;
      throw error;
    }
  }

  private lock(): Promise<() => void> {
    const nudging = setInterval(() => this.nudges.postMessage(null), NUDGE_MS);
    return new Promise<() => void>((taken, failed) => {
      const hold = () => new Promise<void>((release) => taken(release));
      navigator.locks.request(this.name, { signal: AbortSignal.timeout(PATIENCE_MS) }, hold).catch(() => {
        failed(new Failure("denied", "Tacita is busy in another tab", "Wait for its transfer to end, or close it."));
      });
    }).finally(() => clearInterval(nudging));
  }

  private async giveWay(): Promise<void> {
    const turn = this.turn;
    if (this.working > 0 || !turn) return;
    const release = await turn;
    if (this.working > 0 || this.turn !== turn) return;
    this.turn = undefined;
    try {
      this.end();
    } finally {
      release();
    }
  }
}
