import { testRelease } from './release.js';

testRelease({ isHeavy: true });
