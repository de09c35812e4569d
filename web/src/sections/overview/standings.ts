import { CircleAlert, CircleCheck, RefreshCw } from "lucide-react";
import type { Standing } from "../../backend/types";

export const STANDINGS = {
  "in step": {
    word: "In step",
    tone: "good",
    icon: CircleCheck,
    means: "Your kit and any one remote would bring everything back.",
  },
  behind: { word: "Behind", tone: "plain", icon: RefreshCw, means: "Some changes have not reached every remote yet." },
  "needs you": {
    word: "Needs you",
    tone: "warn",
    icon: CircleAlert,
    means: "Something below waits for you to settle it.",
  },
} as const satisfies Record<Standing, unknown>;
