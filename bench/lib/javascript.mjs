/** Makes idioms, as race.mjs takes them, of JavaScript functions. */

let compiled = 0;

/** Compiles a function that shares no type feedback with another, even of the same source. */
export function compile(parameters, body) {
  return new Function(...parameters, `${body} // ${compiled++}`);
}

/**
 * An idiom for short work. Its loop is its own, takes each argument from a list so that nothing
 * folds into a constant, and stores each result where it stays reachable. There are 2^n `inputs`.
 */
export function batched(label, inputs, work, isRight) {
  const loop = compile(
    ['work', 'inputs', 'kept', 'count'],
    `for (let i = 0; i < count; i++) kept[i & 7] = work(inputs[i & ${inputs.length - 1}]);`,
  );
  return {
    label,
    check: () => inputs.every((input) => isRight(work(input), input)),
    time(count) {
      const kept = new Array(8).fill(null);
      const start = performance.now();
      loop(work, inputs, kept, count);
      return (performance.now() - start) * 1e6;
    },
  };
}

/** An idiom for long work. `release` frees a result, outside the timing. */
export function single(label, work, isRight, release = () => {}) {
  return {
    label,
    check() {
      const result = work();
      const verdict = isRight(result);
      release(result);
      return verdict;
    },
    time(count) {
      let total = 0;
      for (let i = 0; i < count; i++) {
        const start = performance.now();
        const result = work();
        total += performance.now() - start;
        release(result);
      }
      return total * 1e6;
    },
  };
}

/** The same for work that may give a promise. */
export function awaited(label, work, isRight, release = () => {}) {
  async function once(use) {
    const start = performance.now();
    const result = await work();
    const outcome = use(result, (performance.now() - start) * 1e6);
    release(result);
    return outcome;
  }
  return {
    label,
    check: () => once(isRight),
    async time(count) {
      let total = 0;
      for (let i = 0; i < count; i++) total += await once((_, ns) => ns);
      return total;
    },
  };
}

/** Makes the check of each idiom spoil `output` first, so that none passes on another's result. */
export function spoiling(output, entrants) {
  for (const idioms of Object.values(entrants).filter(Array.isArray)) {
    for (const idiom of idioms) {
      const { check } = idiom;
      idiom.check = () => {
        output.fill(0xff);
        return check();
      };
    }
  }
  return entrants;
}
