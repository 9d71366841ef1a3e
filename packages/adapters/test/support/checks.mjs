// Assertions for checks that also run in a browser.

/** Throws unless the two have one JSON. */
export function same(found, expected) {
  const [a, b] = [found, expected].map((value) => JSON.stringify(value));
  if (a !== b) throw new Error(`expected ${b}, got ${a}`);
}

/** Throws unless `attempt` throws or rejects with this code and message. */
export async function refuses(attempt, code, message) {
  const error = await (async () => attempt())().then(
    () => new Error('it succeeded'),
    (thrown) => thrown,
  );
  if (error.code !== code || !message.test(error.message))
    throw new Error(`expected ${code} ${message}, got ${error.code} ${error.message}`);
}
