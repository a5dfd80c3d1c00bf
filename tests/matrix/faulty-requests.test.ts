import { testFaultySidecars } from "./faulty.ts";

testFaultySidecars("requests");
