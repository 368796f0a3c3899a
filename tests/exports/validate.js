// Usage: node validate.js FILES.json RESULTS.json
// For each file, the errors found by Khronos's glTF validator.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { argv } from 'node:process';
import validator from 'gltf-validator';

const ERROR = 0;

const results = [];
for (const path of JSON.parse(readFileSync(argv[2]))) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(path)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) =>
      new Uint8Array(readFileSync(join(dirname(path), decodeURIComponent(uri)))),
  });
  const errors = report.issues.messages.filter((message) => message.severity === ERROR);
  results.push(errors.map(({ code, pointer }) => `${code} at ${pointer}`));
}
writeFileSync(argv[3], JSON.stringify(results));
