// Loaded with `--import`, it has a command print its peak memory last.
import { peakBytes } from '../lib/peak.mjs';

process.on('exit', () => console.log(peakBytes()));
