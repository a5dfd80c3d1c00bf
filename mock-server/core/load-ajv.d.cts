declare function loadAjv(): typeof import("ajv/dist/2020.js");
export = loadAjv;
