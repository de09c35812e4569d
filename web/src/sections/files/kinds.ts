import { File, FileArchive, FileCode, FileImage, FileText, Folder, type LucideIcon } from "lucide-react";
import type { Entry } from "../../backend/types";
import { extensionOf } from "./paths";

export const IMAGE_TYPES = new Map([
  ["avif", "image/avif"],
  ["bmp", "image/bmp"],
  ["gif", "image/gif"],
  ["ico", "image/x-icon"],
  ["jpeg", "image/jpeg"],
  ["jpg", "image/jpeg"],
  ["png", "image/png"],
  ["svg", "image/svg+xml"],
  ["webp", "image/webp"],
]);

const LOOKS: { extensions: string[]; icon: LucideIcon; tint: string }[] = [
  { extensions: [...IMAGE_TYPES.keys()], icon: FileImage, tint: "violet" },
  { extensions: ["pdf"], icon: FileText, tint: "bad" },
  { extensions: ["txt", "md", "csv", "log", "doc", "docx", "odt"], icon: FileText, tint: "blue" },
  {
    extensions: ["json", "jsonl", "yaml", "yml", "toml", "html", "js", "ts", "py", "rs", "sh"],
    icon: FileCode,
    tint: "plain",
  },
  { extensions: ["zip", "tar", "gz", "zst", "xz", "7z"], icon: FileArchive, tint: "warn" },
];

export function lookOf({ kind, path }: Entry): { icon: LucideIcon; tint: string } {
  if (kind === "folder") return { icon: Folder, tint: "folder" };
  const extension = extensionOf(path);
  return LOOKS.find(({ extensions }) => extensions.includes(extension)) ?? { icon: File, tint: "plain" };
}
