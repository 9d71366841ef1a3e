// Dates cross both ways in any time zone, and JSON has every value or throws.
import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import { isWindows } from '../../../../test/support/platform.mjs';
import { python } from '../setup.mjs';

// Python on Windows keeps the zone of the system.
if (!isWindows) process.env.TZ = 'Asia/Kolkata';
const py = python();
py.exec(`
  import decimal, enum, pathlib, time, uuid, numpy as np, pandas as pd
  from datetime import date, datetime, timedelta, timezone
  if hasattr(time, 'tzset'): time.tzset()
`);
const toJs = (source) => py.toJs(py.eval(source));
const json = (source) => JSON.stringify(py.eval(source));
const TEXT = '2024-02-29T01:02:03.004Z';

for (const date of [new Date(TEXT), runInNewContext(`new Date('${TEXT}')`)]) {
  assert.equal(py.eval('at[0].isoformat()', { at: [date] }), '2024-02-29T01:02:03.004000+00:00');
}
for (const text of [TEXT, '1969-12-31T23:59:59.999Z', '0001-01-01', '9999-12-31T23:59:59.999Z']) {
  const back = py.eval('lambda f: f()')(() => new Date(text));
  assert.deepEqual(py.toJs(back), new Date(text));
}
for (const time of [Number.NaN, 8e15, -8e15]) {
  assert.throws(() => py.eval('id')(new Date(time)), { code: 'ERR_ARGUMENT', message: /a Date/ });
}
for (const source of [
  'datetime(2024, 2, 29, 1, 2, 3, 4999)',
  'datetime(2024, 2, 28, 20, 2, 3, 4000, timezone(timedelta(hours=-5)))',
  `pd.Timestamp("${TEXT}").tz_convert(timezone(timedelta(hours=9)))`,
  `np.datetime64("${TEXT.slice(0, -1)}")`,
]) {
  assert.deepEqual(toJs(source), new Date(TEXT), source);
}
assert.deepEqual(toJs('[date(2024, 2, 29), pd.NaT]'), [new Date('2024-02-29'), null]);
assert.deepEqual(toJs('[np.array(1.5), np.array("a"), np.array(True)]'), [1.5, 'a', true]);
assert.equal(toJs('np.array(1.5)'), 1.5);

assert.equal(
  json(
    `pd.DataFrame({"at": pd.to_datetime(["${TEXT}", None]), "x": [1, None]}).to_dict("records")`,
  ),
  `[{"at":"${TEXT}","x":1},{"at":null,"x":"NaN"}]`,
);
assert.equal(
  json(`[decimal.Decimal("0.10"), pathlib.PurePosixPath("a/b"), timedelta(hours=1), pd.NA,
    enum.Enum("Colour", {"red": [1]}).red, -np.inf, {date(2024, 1, 1): uuid.UUID(int=0)}]`),
  '["0.10","a/b","1:00:00",null,[1],"-Infinity",' +
    '{"2024-01-01T00:00:00.000Z":"00000000-0000-0000-0000-000000000000"}]',
);
for (const [source, message] of [
  ['{"a": [object()]}', /Python object/],
  ['[len]', /builtin_function/],
  ['pd.DataFrame({"a": [1]})', /DataFrame.*to_dict/],
  ['{1: "a", "1": "b"}', /two keys/],
]) {
  assert.throws(() => json(source), { code: 'ERR_ARGUMENT', message });
}
