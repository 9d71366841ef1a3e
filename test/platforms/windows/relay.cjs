// Runs under Wine: `relay.cjs JOB`. Node cannot write to a Unix pipe there, nor Python to a Unix file, so
// this gives the real command Windows pipes, and leaves its outcome in the job's file.
const { spawnSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');

const job = process.argv[2];
const { command, args, cwd, env } = JSON.parse(readFileSync(job, 'utf8'));
const options = { cwd, env: { ...process.env, ...env }, encoding: 'utf8', maxBuffer: 2 ** 28 };
const { status, stdout, stderr, error } = spawnSync(command, args, options);
writeFileSync(job, JSON.stringify({ code: status, stdout, stderr: error?.message ?? stderr }));
