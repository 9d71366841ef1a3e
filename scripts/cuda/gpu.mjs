// What the commands that need a GPU share.
import { Device } from '@strided/cuda';
import { fail } from '../lib/run.mjs';

/** The Python whose PyTorch, CuPy and JAX are used. */
export const python = process.env.STRIDED_PYTHON ?? 'python3';

/** Names and returns device 0, or ends the script with the reason that there is none. */
export function requireGpu() {
  try {
    const device = new Device(0);
    const capability = device.computeCapability.join('.');
    console.log(`${device.name}, compute capability ${capability}; devices: ${Device.count()}`);
    return device;
  } catch (error) {
    return fail(`This command needs a GPU. ${error.message}.`);
  }
}
