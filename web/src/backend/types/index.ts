// All that the pages ask of a back end. Fields are spelled as the daemon spells them, so replies can pass through.
//
// A call that fails rejects with a `Failure`. A back end leaves out an optional member that it cannot offer, and the
// page then says that the feature needs the local daemon.

export type * from "./backend";
export type * from "./common";
export type * from "./door";
export type * from "./files";
export type * from "./history";
export type * from "./home";
export type * from "./members";
export type * from "./memory";
export type * from "./receipts";
export type * from "./secrets";
