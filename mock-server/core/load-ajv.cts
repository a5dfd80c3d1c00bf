// CommonJS, which alone can load a module on first use and at once. Ajv takes longer to load than the rest of the mock.
export = (): typeof import("ajv/dist/2020.js") => require("ajv/dist/2020.js");
