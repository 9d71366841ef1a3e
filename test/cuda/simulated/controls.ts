// What only the simulated driver can do: count, fail on request and hold work back.
import { onTestFinished } from 'vitest';
import { call, textOf } from '../harness.js';

export const Status = { outOfMemory: 2, invalidValue: 1, illegalAddress: 700, unknown: 999 };

export const report = () => JSON.parse(textOf('simReport'));

/** How each count (of calls, launches or bytes) changes during `action`. */
export function countsDuring(action) {
  const before = report().counts;
  action();
  const changes = Object.entries(report().counts).map(([name, n]) => [
    name,
    n - (before[name] ?? 0),
  ]);
  return Object.fromEntries(changes.filter(([, change]) => change > 0));
}

/** Runs `action` while every call of one function fails. */
export function whileFailing(name, status, action) {
  call('simFailAll', name, status);
  try {
    action();
  } finally {
    call('simFailAll', '', 0);
  }
}

/** Stops all work until the function that it returns is called. */
export function holdWork() {
  const resume = () => call('simHold', 0);
  call('simHold', 1);
  onTestFinished(resume);
  return resume;
}

/** Clears the faults of both devices, and returns the violations. */
export function recover() {
  for (const id of [0, 1]) call('simSetFault', id, 0);
  return textOf('simTakeViolations');
}
