declare function loadValidator(name: string): import("ajv").ValidateFunction;
export = loadValidator;
