import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { answers } from "./data";
import { Entrance } from "./door/Entrance";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/parts.css";
import "./styles/overlays.css";
import "./styles/shell.css";
import "./styles/files.css";
import "./styles/sections.css";

// A file dropped beside its target would replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}

createRoot(document.getElementById("app")!).render(
  <QueryClientProvider client={answers}>
    <Entrance />
  </QueryClientProvider>,
);
