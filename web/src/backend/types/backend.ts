import type { Files } from "./files";
import type { History } from "./history";
import type { Home } from "./home";
import type { Members } from "./members";
import type { Guide, Memory } from "./memory";
import type { Receipts } from "./receipts";
import type { Secrets } from "./secrets";

export interface Backend {
  kind: "local" | "server";
  home: Home;
  files: Files;
  history?: History;
  memory?: Memory;
  secrets?: Secrets;
  receipts?: Receipts;
  members?: Members;
  guide?: Guide;
  /** Drops the keys from memory. The page then reloads. */
  lock?(): Promise<void>;
}
