import { Failure } from "../../backend/failure";
import type { Place } from "../../backend/types";
import { href } from "../../route";

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const parentOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const join = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);
export const extensionOf = (path: string) => /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
export const folderLink = ({ holder, path }: Place) => href("files", { of: holder, in: path });
export const driveName = (holder?: string) => holder ?? "My drive";

/** A typed path, without spaces or slashes to spare. */
export function tidy(typed: string): string {
  const names = typed.split("/").map((name) => name.trim());
  return names.filter(Boolean).join("/");
}

export function checkedName(name: string): string {
  if (name.includes("/") || ["", ".", ".."].includes(name)) {
    throw new Failure("usage", "that cannot be a name", "Choose one that holds no / and is more than dots.");
  }
  return name;
}
