/** A program that starts Python, or prints why it cannot. */

import { startPython } from '@strided/python';

try {
  startPython();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
