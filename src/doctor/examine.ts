/** Finds out what works on this machine. */

import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { backend } from '@strided/buffer/internal/backend';
import { Device } from '@strided/cuda';
import { native, platformName } from '@strided/native';
import { inspectPython } from '@strided/python';
import type { Part, Problem, Report } from './report.js';

/** Strided's errors read "what is wrong; what to do". */
function problemFrom(part: Part, message: string, otherwise: string): Problem {
  const cut = message.lastIndexOf('; ');
  if (cut < 0) return { part, problem: message, fix: otherwise };
  return { part, problem: message.slice(0, cut), fix: message.slice(cut + 2) };
}

function examineBackend(problems: Problem[]): Pick<Report, 'backend' | 'addon'> {
  try {
    // It refuses an addon of another release.
    if (!backend().isNative) return { backend: 'javascript', addon: null };
    const { instructionSet, threadCount } = native();
    return {
      backend: 'addon',
      addon: { instructionSet: instructionSet(), threads: threadCount() },
    };
  } catch (error) {
    problems.push(problemFrom('addon', (error as Error).message, 'reinstall strided'));
    return { backend: null, addon: null };
  }
}

function examineCuda(problems: Problem[]): Report['cuda'] {
  try {
    const devices = Array.from({ length: Device.count() }, (_, id) => {
      const device = new Device(id);
      const computeCapability = device.computeCapability.join('.');
      return { id, name: device.name, computeCapability, memory: device.memoryInfo() };
    });
    return { driverVersion: Device.driverVersion().join('.'), devices };
  } catch (error) {
    const otherwise =
      'check that `nvidia-smi` lists a GPU, and that CUDA_VISIBLE_DEVICES leaves it';
    problems.push(problemFrom('cuda', (error as Error).message, otherwise));
    return null;
  }
}

/** Starts Python in another process, because a broken installation can end the one that it is in. */
function startProblem(): Problem | undefined {
  const script = fileURLToPath(new URL('./start-python.js', import.meta.url));
  const { status, signal, stderr, error } = spawnSync(process.execPath, [script], {
    encoding: 'utf8',
    timeout: 60_000,
  });
  if (status === 0) return undefined;
  const otherwise = 'name another Python in STRIDED_PYTHON, or reinstall this one';
  const reason = error?.message ?? stderr.trim();
  return problemFrom(
    'python',
    reason || `starting Python ended with ${signal ?? status}`,
    otherwise,
  );
}

function examinePython(problems: Problem[], hasAddon: boolean): Report['python'] {
  const { problems: found, usable, ...installation } = inspectPython();
  for (const { problem, fix } of found) problems.push({ part: 'python', problem, fix });
  if (!usable || !hasAddon) return { ...installation, starts: false };
  const problem = startProblem();
  if (problem !== undefined) problems.push(problem);
  return { ...installation, starts: problem === undefined };
}

function runtimeName(): string {
  const { bun, deno, node } = process.versions;
  if (bun !== undefined) return `Bun ${bun}`;
  return deno === undefined ? `Node.js ${node}` : `Deno ${deno}`;
}

/** The version of the `strided` package. */
export function ownVersion(): string {
  return JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')).version;
}

/** Tries each part of Strided. What is missing becomes a problem in the report, never an error. */
export function examine(): Report {
  const problems: Problem[] = [];
  const { backend, addon } = examineBackend(problems);
  return {
    version: ownVersion(),
    runtime: runtimeName(),
    platform: platformName(),
    backend,
    addon,
    cuda: addon === null ? null : examineCuda(problems),
    python: examinePython(problems, addon !== null),
    problems,
  };
}
