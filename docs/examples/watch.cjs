// Usage: node watch.cjs ws://HOST:PORT/v1/watch[?token=...]. Prints how high each actor's hips are.
/* global URL, console, process, setTimeout */

// Browsers and Node 22 have it built in.
const Socket = globalThis.WebSocket ?? require('ws');

function watch(address) {
  const url = new URL(address);
  url.search += '&format=json&rate=10&markers=false';
  const socket = new Socket(url);
  let names = new Map();
  socket.onmessage = ({ data }) => {
    const { scene, frame } = JSON.parse(data);
    if (scene) names = new Map(scene.actors.map((actor) => [actor.id, actor.name]));
    for (const { id, pose } of frame?.actors ?? []) {
      if (pose) console.log(`${names.get(id)}: hips at ${pose.root_position.y.toFixed(2)} m`);
    }
  };
  socket.onerror = () => console.error('no stream; trying again');
  socket.onclose = () => setTimeout(watch, 1000, address);
}

watch(process.argv[2]);
