// A TCP proxy that behaves as one slow line, shared by all connections through it.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const PACKET_BYTES = 1460;
// A sender stops at this many bytes under way, as TCP's window makes it.
const WINDOW_BYTES = 128 * 1024;

/** Each packet is late by up to `jitterMs` more, and holds up those behind it. */
export async function slowLink(port, { bitsPerS = 5e6, roundTripMs = 150, jitterMs = 0 } = {}) {
  const sockets = new Set();
  const lines = { up: { freeMs: 0 }, down: { freeMs: 0 } };
  let stalled = false;
  let seed = 1;
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;

  function carry(from, to, line, notBeforeMs) {
    const packets = [];
    let bytes = 0;
    const add = (piece) => {
      line.freeMs = Math.max(line.freeMs, performance.now()) + (8000 * piece.length) / bitsPerS;
      const dueMs = Math.max(line.freeMs, notBeforeMs) + roundTripMs / 2 + jitterMs * random();
      packets.push({ piece, dueMs });
      bytes += piece.length;
    };
    from.on('data', (data) => {
      for (let at = 0; at < data.length; at += PACKET_BYTES)
        add(data.subarray(at, at + PACKET_BYTES));
      if (bytes > WINDOW_BYTES) from.pause();
    });
    from.on('close', () => add(''));
    from.on('error', () => {});
    const timer = setInterval(() => {
      while (!stalled && packets[0]?.dueMs <= performance.now()) {
        const { piece } = packets.shift();
        bytes -= piece.length;
        if (piece.length > 0) to.write(piece);
        else to.end();
      }
      if (bytes <= WINDOW_BYTES) from.resume();
    }, 4);
    sockets.add(to.setNoDelay());
    to.on('close', () => {
      clearInterval(timer);
      sockets.delete(to);
    });
  }

  const proxy = createServer((client) => {
    const server = connect(port, '127.0.0.1');
    // TCP's handshake takes a round trip.
    carry(client, server, lines.up, performance.now() + roundTripMs);
    carry(server, client, lines.down, 0);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${proxy.address().port}/`,
    /** While it is stalled nothing gets through, and nothing is closed. */
    stall: (on) => (stalled = on),
    close() {
      proxy.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
