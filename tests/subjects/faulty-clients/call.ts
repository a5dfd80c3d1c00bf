import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { type Json, PlainClient, type Sending } from "../plain-client/client.ts";
import { pause } from "../world.ts";
import { defect, Settled } from "./defect.ts";

const KNOWN_FIELDS = ["toolCallId", "invokeId", "content", "details", "terminate"];

export const CALL_DEFECTS = [
  defect(
    "call.result",
    "gives only the details",
    /result.content is not what the sidecar answered/,
    class extends PlainClient {
      override async call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        return ((await super.call(name, args, signal)) as Json).details ?? {};
      }
    },
  ),
  defect(
    "call.result",
    "gives each reply to the oldest call",
    /result.content\[0\].text is not what/,
    class extends PlainClient {
      private waiting: ((result: unknown) => void)[] = [];
      override async call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        const mine = new Promise((resolve) => this.waiting.push(resolve));
        const result = await super.call(name, args, signal);
        this.waiting.shift()?.(result);
        return mine;
      }
    },
  ),
  defect(
    "call.name",
    "escapes as for a whole URL",
    /"files\/read" did not reach that tool/,
    class extends PlainClient {
      override escape = encodeURI;
    },
  ),
  defect(
    "call.name",
    "escapes as for a form",
    /"two words" did not reach that tool/,
    class extends PlainClient {
      override escape = (name: string) => encodeURIComponent(name).replaceAll("%20", "+");
    },
  ),
  defect(
    "call.arguments",
    "leaves out what is null",
    /args.nothing changed/,
    class extends PlainClient {
      override async call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        return super.call(name, JSON.parse(JSON.stringify(args, (_, value) => value ?? undefined)), signal);
      }
    },
  ),
  defect(
    "call.arguments",
    "counts characters for Content-Length",
    /not a JSON object|did not reach the sidecar/,
    class extends PlainClient {
      override send = (path: string, sending: Sending = {}) =>
        super.send(
          path,
          sending.body
            ? { ...sending, headers: { "content-length": String(JSON.stringify(sending.body).length) } }
            : sending,
        );
    },
  ),
  defect(
    "call.once",
    "tries again after a broken connection",
    /2 times, though it may have run, after a reset/,
    class extends PlainClient {
      override async call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        return super
          .call(name, args, signal)
          .catch((error) => (error.code === "ECONNRESET" ? super.call(name, args, signal) : Promise.reject(error)));
      }
    },
  ),
  defect(
    "call.once",
    "tries again after a 500",
    /after 500 internal/,
    class extends PlainClient {
      override async call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        return super
          .call(name, args, signal)
          .catch((error) => (error.code === "internal" ? super.call(name, args, signal) : Promise.reject(error)));
      }
    },
  ),
  defect(
    "call.patient",
    "has one time-out for every request",
    /gave up on a call after \d s/,
    class extends PlainClient {
      override call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        return Promise.race([
          super.call(name, args, signal),
          pause(1000).then(() => Promise.reject(new Error("Late"))),
        ]);
      }
    },
  ),
  defect(
    "call.once",
    "tries again when a call is slow",
    /after a wait for its reply/,
    class extends PlainClient {
      override async call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        const first = super.call(name, args, signal);
        return (await Promise.race([first, pause(1000)])) ?? super.call(name, args, signal);
      }
    },
  ),
  defect(
    "call.error-code",
    "gives the status as the code",
    /lacks that code/,
    class extends PlainClient {
      override async unwrap(response: IncomingMessage) {
        return super
          .unwrap(response)
          .catch((error) => Promise.reject(Object.assign(error, { code: response.statusCode })));
      }
    },
  ),
  defect(
    "call.no-envelope",
    "trusts any JSON with 200",
    /got a result for 200 with other JSON/,
    class extends PlainClient {
      override async unwrap(response: IncomingMessage) {
        return response.statusCode === 200 ? JSON.parse(await text(response)).result : super.unwrap(response);
      }
    },
  ),
  defect(
    "call.no-envelope",
    "never answers when the connection breaks",
    /neither a result nor an error after a reset/,
    class extends PlainClient {
      override async call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        return super
          .call(name, args, signal)
          .catch((error) => (error.code === "ECONNRESET" ? new Promise(() => {}) : Promise.reject(error)));
      }
    },
  ),
  defect(
    "call.unknown-fields",
    "refuses a field that it does not know",
    /got an error for a call that succeeded/,
    class extends PlainClient {
      override async call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        const result = (await super.call(name, args, signal)) as Json;
        if (Object.keys(result).some((key) => !KNOWN_FIELDS.includes(key))) throw new Error("unknown field");
        return result;
      }
    },
  ),
  defect(
    "call.whole-result",
    "keeps the fields that it knows",
    /result.usage is not what/,
    class extends PlainClient {
      override async call(name: string, args: Json, signal: AbortSignal): Promise<unknown> {
        const result = (await super.call(name, args, signal)) as Json;
        return Object.fromEntries(KNOWN_FIELDS.map((key) => [key, result[key]]));
      }
    },
  ),
  defect(
    "call.cancel",
    "sends no cancel",
    /sent no \/cancel/,
    class extends PlainClient {
      override cancel = async () => {};
    },
  ),
  defect(
    "call.cancel",
    "cancels its newest call",
    /with another invokeId than the call/,
    class extends PlainClient {
      private newest = "";
      override newInvokeId() {
        this.newest = super.newInvokeId();
        return this.newest;
      }
      override cancel = () => super.cancel(this.newest);
    },
  ),
  defect(
    "call.cancel",
    "gives every call one id",
    /have the same invokeId/,
    class extends PlainClient {
      override newInvokeId = () => "call";
    },
  ),
  defect(
    "call.new-address",
    "reads the discovery file once",
    /Calls still fail after a restart with a new port/,
    Settled,
  ),
  defect(
    "token.redirect",
    "follows a redirect with its headers",
    /followed a 302 to another origin, with the token/,
    class extends PlainClient {
      override async send(path: string, sending?: Sending) {
        const response = await super.send(path, sending);
        const { location } = response.headers;
        const headers = { authorization: `Bearer ${this.address().token}` };
        if (location) await once(get(location, { agent: this.agent, headers }), "response");
        return response;
      }
    },
  ),
];
