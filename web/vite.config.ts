import { build, defineConfig, type Plugin } from "vite";
import { compress } from "./compress.ts";

/** The PDF viewer runs in a frame that has no origin, where only one classic script can load. */
function viewer(): Plugin {
  return {
    name: "viewer",
    apply: "build",
    async generateBundle() {
      const built = await build({
        configFile: false,
        logLevel: "error",
        build: { write: false, rolldownOptions: { input: "src/viewer/main.ts", output: { format: "iife" } } },
      });
      if (!("output" in built)) throw new Error("the viewer was not built as one script");
      this.emitFile({ type: "asset", fileName: "viewer.js", source: built.output[0].code });
    },
  };
}

export default defineConfig(({ mode }) => ({
  base: "./",
  plugins: [viewer(), compress({ isQuick: mode === "tests" })],
  worker: { format: "es" },
  build: {
    outDir: "dist/app",
    emptyOutDir: true,
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    rolldownOptions: {
      // Libraries say "use client", which means nothing without rendering on a server.
      onwarn: (warning, warn) => void (warning.code !== "MODULE_LEVEL_DIRECTIVE" && warn(warning)),
    },
  },
}));
