import { BookOpen, Bot, Laptop, User } from "lucide-react";
import type { Member, Role } from "../../backend/types";

export const ROLES = {
  agent: {
    title: "Enrolled agents",
    icon: Bot,
    none: "None yet. An agent on another machine joins with a one-time code, and sees only its own spaces.",
  },
  device: { title: "Devices", icon: Laptop, none: "None." },
  reader: {
    title: "Readers",
    icon: BookOpen,
    none: "None. A reader is another install that can decrypt your memory, and change nothing.",
  },
  person: { title: "Invited people", icon: User, none: "None. To invite somebody, share a folder from its menu." },
} as const satisfies Record<Role, unknown>;

/** A member's name arrives with its first sync. */
export const nameOf = ({ name, id }: Member) => name ?? id.slice(0, 12);
