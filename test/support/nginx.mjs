// conda-forge's nginx, as one process that serves a folder on this machine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { condaEnvironment } from '../../scripts/lib/conda.mjs';
import { freePort } from '../../scripts/lib/port.mjs';

/** `locations` are further blocks of its server. They may limit requests by the zone `few`. */
export async function startNginx(folder, locations = []) {
  const program = join(condaEnvironment('nginx'), 'sbin/nginx');
  const [home, port] = [mkdtempSync(join(tmpdir(), 'strided-nginx-')), await freePort()];
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${home};`,
  );
  // Only root is asked for a user, and the usual one may not exist.
  const config = `
    daemon off; master_process off; user root; pid ${home}/pid; events {}
    http {
      ${scratch.join(' ')}
      log_format replies '$status $body_bytes_sent $request_uri';
      access_log ${home}/log replies;
      limit_req_zone $server_port zone=few:32k rate=1r/s;
      sendfile on;
      server { listen 127.0.0.1:${port}; root ${folder}; ${locations.join('\n')} }
    }`;
  writeFileSync(join(home, 'config'), config);
  const child = spawn(program, ['-p', home, '-c', 'config', '-e', join(home, 'errors')], {
    stdio: 'ignore',
  });
  const exit = once(child, 'exit');
  const url = (name) => new URL(name, `http://127.0.0.1:${port}`);
  while (!(await fetch(url('/'), { method: 'HEAD' }).catch(() => null))) {
    if (child.exitCode !== null) throw new Error(readFileSync(join(home, 'errors'), 'utf8'));
    await sleep(20);
  }
  return {
    url,
    /** What it has logged, for the paths that start so. */
    replies: (start) =>
      readFileSync(join(home, 'log'), 'utf8')
        .split('\n')
        .map((line) => line.split(' '))
        .filter(([, , path]) => path?.startsWith(start))
        .map(([status, bytes]) => ({ status: Number(status), bytes: Number(bytes) })),
    async stop() {
      child.kill();
      await exit;
      rmSync(home, { recursive: true });
    },
  };
}
