// Sockets that carry real HTTP from one part of this process to another, on a clock of the test's.
import { Duplex } from "node:stream";

/** Without it, a loop of requests would take no time, and never end. */
const LATENCY_MS = 0.125;
/** About what a kernel holds for a reader that has stopped. */
const BUFFER_BYTES = 2 ** 21;

const failure = (code) => Object.assign(new Error(code), { code });

class MemorySocket extends Duplex {
  peer;
  #clock;
  #onTheWay = 0;
  #blocked;
  #isReset = false;
  #idleMs = 0;
  #stopIdling;

  constructor(clock, allowHalfOpen) {
    super({ allowHalfOpen });
    this.#clock = clock;
  }

  #send(arrive) {
    this.#clock.after(LATENCY_MS, arrive);
  }

  _writev(chunks, done) {
    const bytes = chunks.length > 1 ? Buffer.concat(chunks.map(({ chunk }) => chunk)) : chunks[0].chunk;
    const { peer } = this;
    this.#onTheWay += bytes.length;
    this.#send(() => {
      this.#onTheWay -= bytes.length;
      if (peer.destroyed) return peer.#send(() => this.destroy(failure("EPIPE")));
      peer.setTimeout(peer.#idleMs);
      if (bytes.length > 0) peer.push(bytes);
      this.#unblock();
    });
    this.#blocked = done;
    this.#unblock();
  }

  #unblock() {
    const done = this.#blocked;
    if (!done || this.#onTheWay + this.peer.readableLength > BUFFER_BYTES) return;
    this.#blocked = undefined;
    done();
  }

  _read() {
    // What is being read still counts as buffered.
    if (this.peer.#blocked) process.nextTick(() => this.peer.#unblock());
  }

  _final(done) {
    this.#send(() => this.peer.push(null));
    done();
  }

  _destroy(error, done) {
    const { peer } = this;
    const isReset = this.#isReset || this.readableLength > 0;
    this.#stopIdling?.();
    this.#send(() => (isReset ? peer.destroy(failure("ECONNRESET")) : peer.push(null)));
    done(error);
  }

  resetAndDestroy() {
    this.#isReset = true;
    return this.destroy();
  }

  destroySoon() {
    this.end(() => this.destroy());
  }

  setTimeout(ms, listener) {
    if (listener) this.once("timeout", listener);
    this.#stopIdling?.();
    this.#idleMs = ms;
    this.#stopIdling = ms ? this.#clock.after(ms, () => this.emit("timeout")) : undefined;
    return this;
  }

  setKeepAlive() {}
  ref() {}
  unref() {}
}

/** A `Transport` with one host, 127.0.0.1. */
export function memoryNetwork(clock) {
  const servers = new Map();
  // Past those that `fetch` refuses.
  let nextPort = 20_000;

  /** Makes an HTTP server listen here when it is told to listen. */
  function host(server) {
    let port;
    const close = server.close.bind(server);
    return Object.assign(server, {
      address: () => ({ port }),
      listen(options) {
        port = options.port || nextPort++;
        servers.set(port, server);
        process.nextTick(() => server.emit("listening"));
        return server;
      },
      close(done) {
        servers.delete(port);
        return close(done);
      },
    });
  }

  return {
    host,
    async listen(server, port) {
      await new Promise((listening) => host(server).once("listening", listening).listen({ port }));
      return server.address().port;
    },
    connect(hostname, port) {
      const [ours, theirs] = [new MemorySocket(clock, false), new MemorySocket(clock, true)];
      [ours.peer, theirs.peer] = [theirs, ours];
      const server = hostname === "127.0.0.1" && servers.get(port);
      if (server) server.emit("connection", theirs);
      process.nextTick(() => (server ? ours.emit("connect") : ours.destroy(failure("ECONNREFUSED"))));
      return ours;
    },
    listenersOn: async (port) => (servers.has(port) ? [{ address: "127.0.0.1", port }] : []),
  };
}
