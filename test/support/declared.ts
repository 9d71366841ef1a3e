// Tests that exist only where what they test does. A skipped one would fail the run.
import { test } from 'vitest';
import { isLinux, isWindows } from './platform.mjs';

const undeclared = Object.assign(() => {}, { each: () => () => {} });
const onlyIf = (isDeclared) => (isDeclared ? test : undeclared);

/** For a test of addresses, DLPack or Python, in a file that the `javascript` project runs too. */
export const nativeTest = onlyIf(process.env.STRIDED_BACKEND !== 'javascript');

/** For one that needs /proc, /dev/shm, namespaces or the simulated CUDA driver. */
export const linuxTest = onlyIf(isLinux);

/** For one of signals, forks, pipes, symbolic links or permissions. */
export const posixTest = onlyIf(!isWindows);
