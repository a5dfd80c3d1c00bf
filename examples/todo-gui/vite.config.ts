import { ucl } from "ucl-conformance/vite";

// With AGENT set to a project folder, the same page talks to the real agent that runs there.
export default { plugins: [ucl(process.env.AGENT ? { discovery: process.env.AGENT } : { scenario: "scenario.ts" })] };
