// The worker: it loads the Rust, holds the keys, and decides nothing itself.

import { Failure } from "../failure";
import type { Job, Refusal, Reply, Request } from "./messages";
import { load, seal, unseal } from "./rust";
import { Turns } from "./turns";
import { Application, Member, erase, joinWithKit, mount, unmount } from "./wasm/member";

const APPROVAL_POLL_MS = 2_000;
const MOUNT_TRIES = 20;

/** Reports progress, lets other jobs run, and says whether to go on. */
type Pause = (done: number) => Promise<boolean>;

let turns: Turns | undefined;
let keys: Uint8Array | undefined;
let application: Application | undefined;
let member: Member | undefined;
let uploads: Promise<unknown> = Promise.resolve();
const running = new Set<number>();

onmessage = ({ data: request }: MessageEvent<Request>) => {
  if ("cancel" in request) running.delete(request.id);
  else void answer(request.id, request.server, request.job);
};

async function answer(id: number, server: string, job: Job): Promise<void> {
  const reply = (reply: Reply) => postMessage(reply);
  const pause: Pause = async (done) => {
    reply({ id, done });
    await nextTask();
    return running.has(id);
  };
  running.add(id);
  try {
    await load();
    reply({ id, answer: await perform(server, job, pause) });
  } catch (error) {
    // Rust throws its refusals as JSON. After anything else its state cannot be relied on.
    if (typeof error === "string") reply({ id, refusal: JSON.parse(error) as Refusal });
    else if (!(error instanceof Failure)) reply({ id, crash: String(error) });
    else reply({ id, refusal: { kind: error.kind, message: error.message, next_step: error.nextStep } });
  } finally {
    running.delete(id);
  }
}

async function perform(server: string, job: Job, pause: Pause): Promise<unknown> {
  const turn = (turns ??= new Turns(`tacita ${server}`, () => begin(server), end));
  const asMember = <T>(work: (member: Member) => T | Promise<T>) => turn.during(() => work(opened(server)));
  switch (job.job) {
    case "joinWithKit":
      return turn.during(() => {
        close();
        keys = joinWithKit(server, job.kit, job.device);
        return seal(keys, job.passphrase);
      });
    case "ask":
      application?.free();
      application = undefined;
      application = new Application(server, job.code, job.device);
      return application.confirmation();
    case "awaitApproval": {
      const approved = await approval(pause);
      await turn.during(forget);
      keys = approved;
      return seal(keys, job.passphrase);
    }
    case "unlock":
      keys = await unseal(job.sealed, job.passphrase);
      return null;
    case "forget":
      return turn.during(forget);
    case "upload": {
      // One at a time, since each holds a pack in memory.
      const upload = () => asMember((member) => member.upload(JSON.stringify(job.to), job.file, pause));
      return (uploads = uploads.then(upload, upload));
    }
    case "download":
      return asMember((member) => member.download(JSON.stringify(job.file), job.preview, pause));
    case "check":
      return JSON.parse(await asMember((member) => member.check(job.output)));
    case "call":
      return JSON.parse(await asMember((member) => member.call(JSON.stringify({ [job.name]: job.request }))));
  }
}

function opened(server: string): Member {
  if (!keys) throw new Failure("denied", "this browser is locked", "Reload the page, and unlock it.");
  return (member ??= new Member(server, keys));
}

async function approval(pause: Pause): Promise<Uint8Array> {
  while (application && (await pause(0))) {
    const approved = application.answer();
    if (approved) return approved;
    await sleep(APPROVAL_POLL_MS);
  }
  throw new Failure("denied", "the request to join was cancelled", "Ask the owner for a new code.");
}

/** A tab that was closed gives up its lock a moment before its files. */
async function begin(server: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await mount(server);
    } catch (error) {
      if (tries === MOUNT_TRIES) throw error;
      await sleep(100);
    }
  }
}

function end(): void {
  close();
  unmount();
}

function close(): void {
  member?.free();
  member = undefined;
}

function forget(): void {
  close();
  erase();
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** A timer would be slowed down in a hidden tab. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
