/** Finds uv, and runs it. */

import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { StridedError } from '@strided/layout';
import { pinnedUv } from './fetch-uv.js';

/** Older versions cannot say as JSON what a sync would do. */
const OLDEST = [0, 8];

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** A uv, with the variables that it is run with. */
export class Uv {
  readonly #program: string;
  readonly #env: NodeJS.ProcessEnv;

  private constructor(program: string, env: NodeJS.ProcessEnv) {
    this.#program = program;
    this.#env = { ...process.env, ...env };
  }

  /** The one on the PATH, unless it is too old; or else the pinned one. */
  static async find(env: NodeJS.ProcessEnv = {}): Promise<Uv> {
    const [, major, minor] = /^uv (\d+)\.(\d+)/.exec(new Uv('uv', env).ask('--version')) ?? [];
    const isRecent = (Number(major) - OLDEST[0] || Number(minor) - OLDEST[1]) >= 0;
    return new Uv(isRecent ? 'uv' : await pinnedUv(), env);
  }

  /** What a command prints; nothing, if it fails. */
  ask(...args: string[]): string {
    const { status, stdout } = spawnSync(this.#program, args, { env: this.#env, encoding: 'utf8' });
    return status === 0 ? stdout.trim() : '';
  }

  /** Runs a command, which shows its own output. A signal stops it and not this process, which can then clean up. */
  async run(failure: string, ...args: string[]): Promise<void> {
    let child: ChildProcess | undefined;
    const stop = (signal: NodeJS.Signals): unknown => child?.kill(signal);
    for (const signal of SIGNALS) process.on(signal, stop);
    try {
      child = spawn(this.#program, args, { env: this.#env, stdio: 'inherit' });
      const [status] = await once(child, 'exit');
      if (status === 0) return;
      const reason = child.killed ? 'it was stopped' : 'its message above says why';
      throw new StridedError('ERR_UNAVAILABLE', `uv could not ${failure}; ${reason}`);
    } finally {
      for (const signal of SIGNALS) process.off(signal, stop);
    }
  }
}
