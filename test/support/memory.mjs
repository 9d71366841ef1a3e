import { memoryStats } from '@strided/buffer';
import { collectAll } from '@strided/buffer/internal/memory';

/** `memoryStats()` to compare later ones with: what earlier tests dropped may be freed at any time. */
export function settledStats() {
  // One holder can keep another, as a Python object keeps a view.
  for (let last = -1; last !== memoryStats().allocations; collectAll()) {
    last = memoryStats().allocations;
  }
  return memoryStats();
}
