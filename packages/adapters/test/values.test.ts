import { test } from 'vitest';
import { checkBooleans } from './support/booleans.mjs';
import { checkDepths } from './support/depths.mjs';

test('a framework gets its booleans as 0 and 1, with a copy only if need be', checkBooleans);

test("sharp's output has the depth that was asked for last", checkDepths);
