import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // One bundle is right for a console that loads from the server beside it.
    chunkSizeWarningLimit: 1000,
    // "use client" means nothing without server rendering.
    rolldownOptions: { onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning) },
  },
});
