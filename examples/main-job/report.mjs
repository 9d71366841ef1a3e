// What the job prints, and the checks behind its claims.

/** Opens a step. */
export const heading = (text) => console.log(`\n${text}`);

/** Prints a line of a step. */
export const say = (text) => console.log(`   ${text}`);

/** A view's dtype and shape. */
export const summary = (view) => `${view.dtype} [${view.shape.join(', ')}]`;

/** Prints `claim` if it holds, and throws if not. */
export function check(holds, claim) {
  if (!holds) throw new Error(`a check failed: ${claim}`);
  say(`ok: ${claim}`);
}

/** Whether two typed arrays differ nowhere by more than `tolerance`. */
export function agree(a, b, tolerance) {
  let at = 0;
  while (at < a.length && Math.abs(a[at] - b[at]) <= tolerance) at++;
  return at === a.length && at === b.length;
}

/** A Python error's message and its remedy, on one line. */
export function withoutTrace(error) {
  return error.message.split('\n\n')[0].replaceAll('\n', ' ');
}
