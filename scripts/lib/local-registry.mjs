// Verdaccio on this machine, with nothing in it, and no link to any other registry.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { npmPackage } from './cache.mjs';
import { freePort } from './port.mjs';
import { fail } from './run.mjs';
import { scratchDirectory } from './scratch.mjs';

/** Starts it, until the process exits. Gives its URL, and the variables that send npm there alone. */
export async function startLocalRegistry() {
  const [folder, url] = [scratchDirectory(), `http://127.0.0.1:${await freePort()}/`];
  const [config, userconfig] = ['config.json', 'npmrc'].map((name) => join(folder, name));
  const packages = { '**': { access: '$all', publish: '$all' } };
  const settings = { storage: join(folder, 'storage'), packages, max_body_size: '100mb' };
  writeFileSync(config, JSON.stringify({ ...settings, log: { type: 'stderr', level: 'error' } }));
  writeFileSync(userconfig, `${url.slice('http:'.length)}:_authToken=none\n`);

  const program = join(npmPackage('verdaccio', '6.8.0'), 'bin/verdaccio');
  const args = [program, `--config=${config}`, `--listen=${url}`];
  const server = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  server.unref();
  process.prependOnceListener('exit', () => server.kill());
  for (
    let tries = 0;
    !(await fetch(`${url}-/ping`).then(
      ({ ok }) => ok,
      () => false,
    ));
    tries++
  ) {
    if (server.exitCode !== null || tries > 600) fail('The local registry did not start.');
    await sleep(100);
  }
  const env = {
    npm_config_registry: url,
    'npm_config_@strided:registry': url,
    npm_config_userconfig: userconfig,
    npm_config_dry_run: 'false',
    npm_config_provenance: 'false',
  };
  return { url, env };
}
