// One call of `fetch`, as the core takes it.
import { emitter, onAbort } from "../core/async.ts";
import type { Listener, Wire } from "../core/exchange.ts";

const lost = () => new TypeError("The connection to the mock was lost");

/** `hungUp` aborts when the mock lets its last clients go. */
export function exchange(listener: Listener, request: Request, hungUp: AbortSignal, signal?: AbortSignal | null) {
  return new Promise<Response>((resolve, reject) => {
    signal?.throwIfAborted();
    const closing = emitter();
    let closed = false;
    let body: TransformStreamDefaultController<Uint8Array> | undefined;
    let writer: WritableStreamDefaultWriter<string | Uint8Array> | undefined;

    function close(): void {
      if (!closed) closing.emit();
      closed = true;
    }
    function fail(error: unknown): void {
      reject(error);
      body?.error(error);
      close();
    }
    closing.on(onAbort(hungUp, () => fail(lost())));
    if (signal) closing.on(onAbort(signal, () => fail(signal.reason)));

    const wire: Wire = {
      send({ status, headers, body }) {
        resolve(new Response(body as BodyInit, { status, headers }));
        close();
      },
      open(status, headers) {
        // It buffers nothing: a write ends when it has been read, so a stalled reader shows and a drop loses no piece.
        const { readable, writable } = new TransformStream<string | Uint8Array, Uint8Array>({
          start(controller) {
            body = controller;
          },
          transform: (piece) => body?.enqueue(typeof piece === "string" ? new TextEncoder().encode(piece) : piece),
        });
        writer = writable.getWriter();
        writer.closed.then(close, close);
        resolve(new Response(readable, { status, headers }));
      },
      write: (piece) => writer?.write(piece).catch(close),
      end: (how = "cleanly") => (how === "cleanly" ? writer?.close().catch(close) : fail(lost())),
    };

    const { host, pathname, search } = new URL(request.url);
    const headers = Object.fromEntries(Array.from(request.headers, ([name, value]) => [name.toLowerCase(), value]));
    listener(
      {
        method: request.method,
        url: pathname + search,
        path: pathname,
        headers: { host, ...headers },
        read: async () => [new Uint8Array(await request.arrayBuffer())],
        onClose: (then) => (closed ? then() : closing.on(then)),
      },
      wire,
    );
  });
}
