/**
 * Built as `late.cjs`, which is not for programs. The tools that list the files to deploy follow a `require` of a literal name, and
 * only in CommonJS do they all pick the same file of a library as Node does.
 */

export const fflate = (): typeof import('fflate') => require('fflate');
export const minizlib = (): typeof import('minizlib') => require('minizlib');
export const pRetry = (): typeof import('p-retry') => require('p-retry');
