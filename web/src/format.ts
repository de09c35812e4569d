import type { Time } from "./backend/types";

const NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const MINUTES_A_DAY = 24 * 60;

export const number = (value: number) => NUMBER.format(value);
export const count = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const day = (time: Time) => DAY.format(new Date(time));
export const clock = (time: Time) => CLOCK.format(new Date(time));
export const moment = (time: Time) => `${day(time)}, ${clock(time)}`;
export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const daysUntil = (time: Time) => (Date.parse(time) - Date.now()) / 60_000 / MINUTES_A_DAY;

export function size(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${number(bytes / 1024 ** power)} ${units[power]}`;
}

/** "5 minutes ago" or "in 3 days"; beyond a month, the date. */
export function relative(time: Time): string {
  const minutes = Math.round(daysUntil(time) * MINUTES_A_DAY);
  const distance = Math.abs(minutes);
  if (distance < 1) return "just now";
  if (distance < 60) return RELATIVE.format(minutes, "minute");
  if (distance < MINUTES_A_DAY) return RELATIVE.format(Math.round(minutes / 60), "hour");
  return distance < 32 * MINUTES_A_DAY ? RELATIVE.format(Math.round(minutes / MINUTES_A_DAY), "day") : day(time);
}

/** Shows the characters that reorder text, with which `a\u202Efdp.exe` would read as a PDF. */
export const undisguised = (name: string) => name.replace(/[\u202A-\u202E\u2066-\u2069]/g, "\uFFFD");
