// Uploads and downloads go on while other pages are open. One that fails keeps its file, so it can be tried again.

import { Failure } from "../../backend/failure";
import type { Files, Place, Transfer } from "../../backend/types";
import { refreshLists } from "../../data";
import { count } from "../../format";
import { toast } from "../../parts/Toasts";
import { Watched } from "../../parts/watched";
import { join, nameOf } from "./paths";

const AT_ONCE = 2;
const REDRAW_MS = 100;
const RELIST_MS = 2000;

export interface Job {
  id: number;
  direction: "up" | "down";
  name: string;
  bytes: number;
  done: number;
  state: "waiting" | AbortController | Failure;
  work: (transfer: Transfer) => Promise<void>;
}

/** A file from the disk, and where it goes within the folder that it was dropped on. */
export interface Picked {
  path: string;
  file: File;
}

export const shownJobs = new Watched<Job[]>([]);
const jobs = new Set<Job>();
let [nextId, running, uploaded] = [0, 0, 0];

const redraw = throttled(() => shownJobs.set([...jobs]), REDRAW_MS);
const relist = throttled(() => void refreshLists(), RELIST_MS);

addEventListener("beforeunload", (event) => {
  if ([...jobs].some((job) => job.direction === "up" && !(job.state instanceof Failure))) event.preventDefault();
});

export function upload(files: Files, folder: Place, picked: Picked[]): void {
  for (const { path, file } of picked) {
    const to = { holder: folder.holder, path: join(folder.path, path) };
    add("up", path, file.size, (transfer) => files.upload(to, file, transfer));
  }
}

export function download(files: Files, file: Place, bytes: number): void {
  add("down", nameOf(file.path), bytes, (transfer) => files.download(file, transfer));
}

export function cancel(job: Job): void {
  jobs.delete(job);
  if (job.state instanceof AbortController) job.state.abort();
  redraw();
}

export function retry(job: Job): void {
  Object.assign(job, { state: "waiting", done: 0 });
  advance();
}

function add(direction: Job["direction"], name: string, bytes: number, work: Job["work"]) {
  jobs.add({ id: nextId++, direction, name, bytes, done: 0, state: "waiting", work });
  advance();
}

function advance() {
  for (const job of jobs) {
    if (running === AT_ONCE) break;
    if (job.state === "waiting") void run(job);
  }
  redraw();
}

async function run(job: Job) {
  const { signal } = (job.state = new AbortController());
  const onProgress = (done: number) => {
    job.done = done;
    redraw();
  };
  running += 1;
  try {
    await job.work({ signal, onProgress });
    jobs.delete(job);
    if (job.direction === "up") uploaded += 1;
  } catch (error) {
    job.state = Failure.from(error);
  }
  running -= 1;
  advance();
  if (running > 0) return relist();
  if (uploaded > 0) toast(`Uploaded ${count(uploaded, "file")}`);
  uploaded = 0;
  void refreshLists();
}

/** However often it is called, `act` follows once within `delay`. */
function throttled(act: () => void, delay: number): () => void {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      act();
    }, delay);
  };
}
