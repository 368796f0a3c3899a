// Runs the real program.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { top } from './packages.mjs';

const programs = resolve(top, process.env.SINEW_BIN_DIR ?? 'build/bin');
const program = join(programs, 'sinew');
export const pageFolder = join(programs, '../share/sinew/web');
export const dataFolder = resolve(top, process.env.SINEW_TEST_DATA ?? '../shared/data');
export const PATIENCE_MS = 30_000;

const running = new Set();
const scratch = mkdtempSync(join(tmpdir(), 'sinew-web-'));
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
  rmSync(scratch, { recursive: true, force: true });
});

export const newFolder = () => mkdtempSync(join(scratch, 'folder-'));

/** Its output. */
export function sinew(...args) {
  return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Asks until the answer is truthy, and gives it. */
export async function eventually(what, ask) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(30)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`waited in vain until ${what}`);
}

/** `sinew serve` with these arguments, once it listens. Its requests carry `token`. */
export async function serve(args, { port = 0, token = '' } = {}) {
  const child = spawn(program, ['serve', '--listen', `127.0.0.1:${port}`, ...args]);
  running.add(child);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const ended = once(child, 'close').then(() => running.delete(child));
  const [address] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    ended.then(() => Promise.reject(new Error(`the server ended: ${log}`))),
  ]);
  const url = `http://${new URL(address).host}/`;

  async function ask(route, request = {}) {
    const headers = { Authorization: `Bearer ${token}` };
    const response = await fetch(url + route, { headers, ...request });
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    return response.json();
  }
  const command = (body) => ask('v1/control', { method: 'POST', body: JSON.stringify(body) });
  const take = (name) => ask(`v1/takes/${encodeURIComponent(name)}`);

  return {
    url,
    port: Number(new URL(url).port),
    ask,
    command,
    take,
    /** Records until the take has at least that many frames, and gives its TakeInfo. */
    async record(name, frames) {
      await command({ start_take: { name } });
      const isLong = async () => (await take(name).catch(() => undefined))?.frames >= frames;
      await eventually(`${name} is long enough`, isLong);
      await command({ stop_take: {} });
      return eventually(`${name} is finished`, () =>
        take(name).then((info) => info.finished && info),
      );
    },
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}
