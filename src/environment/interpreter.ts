/** Picks a Python that suits the project, and that Strided can load. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { StridedError } from '@strided/layout';
import { inspectPython, type PythonReport } from '@strided/python';
import type { Uv } from './uv.js';

/** The first group of a pattern in a file, if there is that file and it matches. */
export function settingIn(path: string, pattern: RegExp): string | undefined {
  return existsSync(path) ? pattern.exec(readFileSync(path, 'utf8'))?.[1] : undefined;
}

/** Which Python the project asks for, as uv reads it; none if any will do. */
export function requestOf(root: string): string | undefined {
  return (
    process.env.UV_PYTHON ||
    (settingIn(join(root, '.python-version'), /^\s*([^#\s]\S*)/m) ??
      settingIn(join(root, 'pyproject.toml'), /^\s*["']?requires-python["']?\s*=\s*["'](.+?)["']/m))
  );
}

/** The executables that fit a request, with uv's own choice first. */
function* candidates(uv: Uv, request: string): Generator<string> {
  const first = uv.ask('python', 'find', '--system', '--no-project', '--', request);
  if (first !== '') yield first;
  const flags = ['--only-installed', '--output-format=json'];
  const listed: { path: string }[] = JSON.parse(
    uv.ask('python', 'list', ...flags, '--', request) || '[]',
  );
  for (const { path } of listed) if (path !== first) yield path;
}

/** What keeps Strided from loading a Python, and the fix. */
export function whyUnusable({ problems }: PythonReport): string {
  const [{ problem, fix }] = problems;
  return `${problem}; ${fix}`;
}

/** The executable of an installed Python, or else of one that uv downloads. */
export async function pickPython(uv: Uv, request = '>=3.9'): Promise<string> {
  const refused = new Map<string, string>();
  const firstUsable = (): string | undefined => {
    for (const executable of candidates(uv, request)) {
      if (refused.has(executable)) continue;
      const report = inspectPython({ executable });
      if (report.usable) return executable;
      refused.set(executable, `\n  ${whyUnusable(report)}`);
    }
    return undefined;
  };
  let found = firstUsable();
  if (found === undefined && !/^(never|manual)$/.test(process.env.UV_PYTHON_DOWNLOADS ?? '')) {
    console.error(`No installed Python fits ${request} and can be loaded, so uv will fetch one`);
    // If that fails, uv has said why, and the Pythons that are here can still be mended.
    await uv.run('fetch Python', 'python', 'install', '--no-bin', '--', request).catch(() => {});
    found = firstUsable();
  }
  if (found !== undefined) return found;
  const reasons = [...new Set(refused.values())].join('') || ' none is installed; install CPython';
  const message = `there is no Python that fits ${request} and that Strided can load:${reasons}`;
  throw new StridedError('ERR_UNAVAILABLE', message);
}
