#!/bin/sh
# Tries the checkout's addons on a platform that the full tests are not written for. Needs NumPy.
set -eu
tour="$PWD/test/package/programs/tour.mjs"
node lib/cli.js doctor
cd "$(mktemp -d)"
for part in copies 'async copies' ownership dlpack workers batches files 'shared memory' python; do
  node "$tour" "$part"
done
