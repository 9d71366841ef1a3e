import { createCanvas } from '@napi-rs/canvas';
import { test } from 'vitest';
import { imageDataChecks } from './support/imagedata-checks.mjs';

test.each(Object.entries(imageDataChecks))('with @napi-rs/canvas, %s', (_, check) =>
  check(createCanvas(3, 2).getContext('2d')),
);
