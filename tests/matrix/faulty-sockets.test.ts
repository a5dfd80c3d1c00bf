import { testFaultySidecars } from "./faulty.ts";

testFaultySidecars("sockets");
