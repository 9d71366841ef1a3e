// npm runs this in its own clone for `npm install git+…`, once it has installed the packages there.
import { compile, requireToolchains } from './lib/build.mjs';

requireToolchains();
compile();
