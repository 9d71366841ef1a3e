// The kernels of user-kernels.cu, compiled by NVRTC for the device under test.
import { readFileSync } from 'node:fs';
import { Program } from '@strided/cuda';
import './harness.js';

export const source = readFileSync(new URL('user-kernels.cu', import.meta.url), 'utf8');
export const code = new Program(source).compile({ names: ['fill<int>', 'fill<double>'] });
export const SCALE = ['view<float32, 2>', 'float32'];
export const ADD = ['view<uint32, 1>', 'const uint32*', 'const view<uint32, 1>'];
export const scale = code.getKernel('scale', SCALE);
export const add = code.getKernel('add', ADD);
