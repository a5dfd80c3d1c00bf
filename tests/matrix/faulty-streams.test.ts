import { testFaultySidecars } from "./faulty.ts";

testFaultySidecars("streams");
