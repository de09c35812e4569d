import type { Draft } from "../../backend/types";

const words = (text: string) => text.replace(/\s+/g, " ").trim();

/** Empty where the title only repeats the start of the text, as it does for a card that has none. */
export function ownTitle({ title, text }: Pick<Draft, "title" | "text">): string {
  return words(text).startsWith(words(title.replace(/…$/, ""))) ? "" : title;
}
