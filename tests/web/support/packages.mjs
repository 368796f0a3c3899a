// The tests use the viewer's own node_modules, and its TypeScript as it is.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

export const top = fileURLToPath(new URL('../../../', import.meta.url));
export const require = createRequire(`${top}client/web/package.json`);

/** A module of client/web/src. */
export async function importSource(name) {
  const { outputFiles } = await require('esbuild').build({
    entryPoints: [`${top}client/web/src/${name}.ts`],
    bundle: true,
    format: 'esm',
    write: false,
  });
  return import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
  );
}
