import type { Plugin } from "vite";

/**
 * What Express loads for parsing bodies and queries, sending files and negotiating types. The core does its own, and
 * these are most of Express's size and of the mock's start. Take one off the list before using what needs it.
 */
const UNUSED = /^(accepts|body-parser|content-disposition|mime-types|qs|send|serve-static|type-is)$/;
const EMPTY = "\0unused-by-us";

export const leanExpress: Plugin = {
  name: "lean-express",
  enforce: "pre",
  resolveId: {
    filter: { id: UNUSED },
    handler: (_id, importer) => (importer?.includes("node_modules/express/") ? EMPTY : undefined),
  },
  load: { filter: { id: /unused-by-us$/ }, handler: () => "module.exports = {};" },
};
