import { testFaultySidecars } from "./faulty.ts";

testFaultySidecars("processes");
