export default {
  // Relative addresses, so that the folder works under any path of any host.
  base: "./",
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
};
