// CommonJS, which alone can load a module on first use and at once. Ajv takes longer to load than the rest of the mock.
module.exports = () => require("ajv/dist/2020.js");
