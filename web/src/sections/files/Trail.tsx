import { ChevronRight } from "lucide-react";
import type { Place } from "../../backend/types";
import { Name } from "../../parts/Text";
import { driveName, folderLink } from "./paths";

/** The folders from the top of a drive down to this one, or to a `page` of the drive. */
export function Trail({ folder: { holder, path }, page }: { folder: Place; page?: string }) {
  const names = path ? path.split("/") : [];
  const stops = [driveName(holder), ...names, ...(page ? [page] : [])];
  return (
    <nav className="trail grow" aria-label="Path">
      {stops.slice(0, -1).map((name, depth) => (
        <span key={depth}>
          <a href={folderLink({ holder, path: names.slice(0, depth).join("/") })}>
            <Name>{name}</Name>
          </a>
          <ChevronRight />
        </span>
      ))}
      <h2>
        <Name>{stops.at(-1) ?? ""}</Name>
      </h2>
    </nav>
  );
}
