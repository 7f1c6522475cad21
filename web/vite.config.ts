import { defineConfig } from "vite";

export default defineConfig({
  server: {
    proxy: { "/api/": { target: "http://127.0.0.1:8080", ws: true }, "/healthz": { target: "http://127.0.0.1:8080" } },
  },
  build: {
    chunkSizeWarningLimit: 700,
    // "use client" means nothing without server rendering.
    rolldownOptions: { onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning) },
  },
});
