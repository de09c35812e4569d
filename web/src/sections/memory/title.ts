import type { Draft } from "../../backend/types";

/** Empty where the title only repeats the text's first line, as it does for a card that has none. */
export function ownTitle({ title, text }: Pick<Draft, "title" | "text">): string {
  const firstLine = (text.split("\n")[0] ?? "").replace(/\s+/g, " ").trim();
  const isRepeated = title.endsWith("…") ? firstLine.startsWith(title.slice(0, -1)) : firstLine === title;
  return isRepeated ? "" : title;
}
