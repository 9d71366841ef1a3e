/**
 * All the parts in one bundle, so that each class exists once and a program loads one file. Siblings
 * import it as `@strided/buffer/internal/PART`, whose types show only that part.
 *
 * @module
 */

export * from './api/index.js';
export * from './backend/index.js';
export * from './exchange/index.js';
export * from './memory/index.js';
export * from './transfer/index.js';
