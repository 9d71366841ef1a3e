import { test } from 'vitest';
import { examples, expectExampleToHold } from './support/manual.js';

const heavy = examples.filter(({ isHeavy }) => isHeavy);

test.each(heavy.map((example) => [example.place, example]))('%s holds', (_, example) =>
  expectExampleToHold(example),
);
