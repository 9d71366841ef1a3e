// npm runs this in its own clone for `npm install git+…`, once it has installed the packages there.
import { compile, requireToolchains } from './lib/build.mjs';

requireToolchains();
// These addons are for this machine alone, so its own glibc will do.
process.env.STRIDED_SYSROOT ??= '';
compile();
