export * from "../vendor/preact-htm.js";
