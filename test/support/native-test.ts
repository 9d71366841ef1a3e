import { test } from 'vitest';

const undeclared = Object.assign(() => {}, { each: () => () => {} });

/** For a test of addresses, DLPack or Python, in a file that the `javascript` project runs too. */
export const nativeTest = process.env.STRIDED_BACKEND === 'javascript' ? undeclared : test;
