/** Node's modules are asked for on use, so that importing this package costs nothing for them. */

export const fs = (): typeof import('node:fs') => process.getBuiltinModule('node:fs');
export const paths = (): typeof import('node:path') => process.getBuiltinModule('node:path');
export const crypto = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');
export const system = (): typeof import('node:os') => process.getBuiltinModule('node:os');
