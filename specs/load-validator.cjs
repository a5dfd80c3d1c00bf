// CommonJS, which alone can load a module on first use and at once.
module.exports = (name) => require(`#validators/${name}`);
