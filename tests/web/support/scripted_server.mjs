// A server that sends what a test tells it to, and hands out the real page under a path prefix, as
// a reverse proxy would.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { importSource, require } from './packages.mjs';
import { pageFolder } from './sinew.mjs';

const { Access, Update } = await importSource('messages');
const PREFIX = '/studio/sinew/';
const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/** `files` has the bytes at each of the server's routes. `policy` is a Content-Security-Policy. */
export async function scriptedServer(files, policy) {
  const access = Access.fromPartial({ rights: ['watch'], live: true });
  const routes = { 'v1/access': Access.encode(access).finish(), 'v1/takes': '', ...files };
  const server = createServer((request, response) => {
    const path = request.url.split('?')[0];
    const route = path.startsWith(PREFIX) ? path.slice(PREFIX.length) || 'web/index.html' : 'none';
    const file = join(pageFolder, route.replace('web/', ''));
    const body = routes[route] ?? (existsSync(file) ? readFileSync(file) : undefined);
    response.writeHead(body === undefined ? 404 : 200, {
      'Content-Type': TYPES[extname(route)] ?? 'text/plain',
      'Content-Security-Policy': policy,
    });
    response.end(body ?? 'There is no such file.');
  });
  const sockets = new (require('ws').WebSocketServer)({ server, path: `${PREFIX}v1/watch` });
  let greeting = [];
  sockets.on('connection', (socket) => greeting.forEach((bytes) => socket.send(bytes)));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const encode = (update) => Update.encode(Update.fromPartial(update)).finish();
  const sendBytes = (bytes) => sockets.clients.forEach((socket) => socket.send(bytes));
  return {
    url: `http://127.0.0.1:${server.address().port}${PREFIX}`,
    sendBytes,
    send: (update) => sendBytes(encode(update)),
    /** Sent now, and to every viewer that connects later. */
    begin(...updates) {
      greeting = updates.map(encode);
      greeting.forEach(sendBytes);
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      server.close();
    },
  };
}
