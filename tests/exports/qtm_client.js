// Usage: qtm_client.js PORT. Prints what Qualisys's own client gets of the first frame.
import console from 'node:console';
import { once } from 'node:events';
import process from 'node:process';
import qtm from 'qualisys-rt';

const api = new qtm.Api();
await api.connect(Number(process.argv[2]), '127.0.0.1');
const { the3d } = await api.getParameters('3D');
api.streamFrames({ components: ['3D', '6D'], frequency: 60 });
const [{ components }] = await once(api, 'frame');
const labels = the3d.labels.map(({ name }) => name);
const { markers } = components['3d'];
console.log(JSON.stringify({ labels, markers, bodies: components['6d'].rigidBodies }));
process.exit();
