/** A vitest reporter that fails the run on any skipped test, unless its name or note says "no GPU". */
export default class NoSkips {
  onTestRunEnd(modules) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const inState = (state) => tests.filter((test) => test.result().state === state);
    for (const test of inState('skipped')) {
      if (/no GPU/.test(`${test.fullName} ${test.result().note}`)) continue;
      console.error(`Skipped, and not for "no GPU": ${test.module.moduleId} > ${test.fullName}`);
      process.exitCode = 1;
    }
    const counts = ['passed', 'failed', 'skipped'].map(
      (state) => `${inState(state).length} ${state}`,
    );
    console.log(counts.join(', '));
  }
}
