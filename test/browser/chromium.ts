import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/lib/chromium.mjs';

/** Starts the Chromium that `STRIDED_CHROMIUM` names, or the one on the PATH. */
export function startChromium() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Install Chromium, or give its path in STRIDED_CHROMIUM.');
  // WebGPU runs on the CPU, through the SwiftShader that comes with Chromium.
  const args = ['--disable-quic', '--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'];
  return chromium.launch({ executablePath, args });
}
