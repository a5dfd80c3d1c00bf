import { testFaultySidecars } from "./faulty.ts";

testFaultySidecars("calls");
