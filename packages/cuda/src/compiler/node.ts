/** Node's modules are asked for on use, so that importing this package costs nothing for them. */

export const fs = (): typeof import('node:fs') => process.getBuiltinModule('node:fs');
export const paths = (): typeof import('node:path') => process.getBuiltinModule('node:path');
export const crypto = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');

/** What a folder holds; nothing if it cannot be read. */
export function filesIn(folder: string): string[] {
  try {
    return fs().readdirSync(folder);
  } catch {
    return [];
  }
}
