// node build.mjs OUT_DIR: the viewer as the flat folder that a server hands out.
import { build } from 'esbuild';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

const [folder, ...extra] = process.argv.slice(2);
if (folder === undefined || extra.length > 0) {
  console.error('usage: node build.mjs OUT_DIR');
  process.exit(2);
}
await import('./generate.mjs');

const here = fileURLToPath(new URL('.', import.meta.url));
const draco = 'node_modules/three/examples/jsm/libs/draco/gltf';
const copied = [
  'page/index.html',
  'page/icon.svg',
  `${draco}/draco_wasm_wrapper.js`,
  `${draco}/draco_decoder.wasm`,
];

// One script, because each file costs a connection of its own, and so two round trips.
const { outputFiles } = await build({
  absWorkingDir: here,
  entryPoints: [
    { in: 'src/main.ts', out: 'viewer' },
    { in: 'page/style.css', out: 'viewer' },
  ],
  outdir: 'unwritten',
  write: false,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
});

function write(path, bytes) {
  const name = join(folder, basename(path));
  writeFileSync(name, bytes);
  writeFileSync(`${name}.gz`, gzipSync(bytes, { level: 9 }));
}

mkdirSync(folder, { recursive: true });
for (const path of copied) write(path, readFileSync(join(here, path)));
for (const { path, contents } of outputFiles) write(path, contents);
