import { StridedError } from '@strided/layout/internal';

/** Throws unless an addon speaks the version that its package was built for. */
export function checkProtocol(
  packageName: string,
  expected: number,
  loaded: { protocol(): number },
): void {
  const found = loaded.protocol();
  if (found === expected) return;
  throw new StridedError(
    'ERR_UNAVAILABLE',
    `${packageName} speaks protocol version ${expected}, but its addon speaks version ${found}; ` +
      'install all Strided packages from one release',
  );
}
