/** Node's modules are asked for on use, so that importing this package costs nothing for them. */

export const fs = (): typeof import('node:fs') => process.getBuiltinModule('node:fs');
export const paths = (): typeof import('node:path') => process.getBuiltinModule('node:path');
export const urls = (): typeof import('node:url') => process.getBuiltinModule('node:url');
export const utilities = (): typeof import('node:util') => process.getBuiltinModule('node:util');
export const system = (): typeof import('node:os') => process.getBuiltinModule('node:os');
export const hashes = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');
export const thisProcess = (): NodeJS.Process => process;
