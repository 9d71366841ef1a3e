// The comparisons that need a GPU, with the same libraries' interfaces on the host.
import { startPython } from '@strided/python';
import { describe } from 'vitest';
import { testResults } from './results.js';

const py = startPython();
describe('PyTorch', () => testResults(py, 'torch', 'xp.from_numpy(a)'));
describe('NumPy', () => testResults(py, 'numpy', 'a'));
