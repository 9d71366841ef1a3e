import { readFileSync } from 'node:fs';
import { packageBuilds } from '../../tsup.base.js';

/** Jest cannot `require` these ES modules, so the CommonJS build contains them, with their licences. */
const INSIDE = ['p-retry', 'is-network-error'];
const licences = INSIDE.map(
  (name) => `/*! ${name}\n\n${readFileSync(`../../node_modules/${name}/license`, 'utf8')}*/`,
);

const [modules, commonJs, ...variants] = packageBuilds({}, ['browser', 'bundled']);

export default [
  modules,
  { ...commonJs, noExternal: INSIDE, footer: { js: licences.join('\n') } },
  { ...commonJs, entry: ['src/late.ts'], plugins: [] },
  ...variants,
];
