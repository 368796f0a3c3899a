// Writes generated/, the TypeScript for the server's .proto files. It needs protoc on the PATH.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const options = ['outputJsonMethods=false', 'outputServices=false', 'useExactTypes=false'];

mkdirSync(`${here}generated`, { recursive: true });
execFileSync(
  process.env.PROTOC ?? 'protoc',
  [
    '--plugin=node_modules/.bin/protoc-gen-ts_proto',
    '--proto_path=../../proto',
    '--ts_proto_out=generated',
    `--ts_proto_opt=${options.join(',')}`,
    ...['watch', 'takes', 'control', 'uploads'].map((name) => `sinew/v1/${name}.proto`),
  ],
  { cwd: here, stdio: 'inherit' },
);
