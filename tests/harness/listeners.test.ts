import { expect, test } from "vitest";
import { parseNetstat, parseProcNet } from "../../harness/process/listeners.ts";

const addresses = (listeners) => listeners.map(({ address, port }) => `${address} ${port}`);

test("Linux's table gives the listeners, and no connection", () => {
  const rest = "00000000:00000000 00:00000000 00000000  1000        0 1";
  const table = `  sl  local_address rem_address   st
   0: 0100007F:1004 00000000:0000 0A ${rest}
   1: 0100007F:1004 0100007F:9C40 01 ${rest}
   2: 00000000000000000000000001000000:1004 00000000000000000000000000000000:0000 0A ${rest}
   3: 0000000000000000FFFF00000100007F:1005 00000000000000000000000000000000:0000 0A ${rest}`;
  expect(addresses(parseProcNet(table))).toEqual(["127.0.0.1 4100", "::1 4100", "127.0.0.1 4101"]);
});

test("so does netstat on macOS", () => {
  const output = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.4100         127.0.0.1.50000        ESTABLISHED
tcp4       0      0  127.0.0.1.4100         *.*                    LISTEN
tcp46      0      0  *.4101                 *.*                    LISTEN
tcp6       0      0  ::1.4102               *.*                    LISTEN
udp4       0      0  *.4103                 *.*`;
  expect(addresses(parseNetstat(output))).toEqual(["127.0.0.1 4100", "0.0.0.0 4101", "::1 4102"]);
});

test("and on Windows, in any language", () => {
  const output = [
    "  TCP    0.0.0.0:4100           0.0.0.0:0              ABHÖREN         512",
    "  TCP    127.0.0.1:4100         127.0.0.1:50000        HERGESTELLT     512",
    "  TCP    [::1]:4101             [::]:0                 LISTENING       640",
  ].join("\r\n");
  expect(parseNetstat(output)).toEqual([
    { address: "0.0.0.0", port: 4100, owner: "512" },
    { address: "::1", port: 4101, owner: "640" },
  ]);
});
