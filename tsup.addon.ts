// Writes the `napi-loader.js` of a package that has an addon: the loader that napi-rs generates, and the
// names of the addon's files for the tools that decide what to deploy.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseTriple, writeJsBinding } from '@napi-rs/cli';
import type { Plugin } from './tsup.base.js';

interface Manifest {
  name: string;
  napi: { binaryName: string; targets: string[] };
}

/** The text of a CommonJS module. */
async function napiLoader({ name, napi }: Manifest): Promise<string> {
  const outputDir = mkdtempSync(join(tmpdir(), 'strided-'));
  try {
    const written = await writeJsBinding({
      platform: true,
      packageName: name,
      binaryName: napi.binaryName,
      // Strided compares protocol versions instead.
      version: '',
      // It writes nothing unless it is told of an export.
      idents: ['protocol'],
      outputDir,
    });
    const text = readFileSync(written?.path as string, 'utf8');
    return text.replace(/^module\.exports\.protocol = .*$/m, '');
  } finally {
    rmSync(outputDir, { recursive: true });
  }
}

/** `@vercel/nft` follows a `require` of a literal, in a package that is not bundled. */
function namesForTracers({ name, napi }: Manifest, platforms: string[]): [string, string] {
  const files = platforms.flatMap((each) => [
    `${name}-${each}`,
    `../${napi.binaryName}.${each}.node`,
  ]);
  return [
    "import { createRequire } from 'node:module';",
    `const load = createRequire(import.meta.url);
    ${files.map((file) => `load('${file}');`).join('\n')}`,
  ];
}

/**
 * A bundler fails on a `require` of an addon. Next.js traces webpack's output, from the project's folder,
 * and Turbopack follows paths from the module's own, beside which every package manager puts the addon.
 */
function namesForBundlers({ name, napi }: Manifest, visible: string[]): [string, string] {
  const sibling = name.split('/')[1];
  return [
    "import { existsSync } from 'node:fs'; import { join } from 'node:path';",
    `${visible.map((each) => `__non_webpack_require__.resolve('${each}');`).join('\n')}
    existsSync(join(__dirname, '../package.json'));
    existsSync(join(__dirname, \`../${napi.binaryName}.\${platform}.node\`));
    existsSync(join(__dirname, \`../../${sibling}-\${platform}\`));`,
  ];
}

/**
 * `dependents` are the packages through which a program may have this one, outermost first. The loader
 * becomes a function of its `require`, so that no bundler looks into it. See `AddonLoader`.
 */
export function addonLoader(dependents: string[]): Plugin {
  const manifest: Manifest = JSON.parse(readFileSync('package.json', 'utf8'));
  const platforms = manifest.napi.targets.map((target) => parseTriple(target).platformArchABI);
  return {
    name: 'addon-loader',
    setup(build) {
      const [imports, names] =
        build.initialOptions.outExtension?.['.js'] === '.bundled.js'
          ? namesForBundlers(manifest, [manifest.name, ...dependents])
          : namesForTracers(manifest, platforms);
      const facts = { name: manifest.name, file: manifest.napi.binaryName, dependents, platforms };
      build.onResolve({ filter: /\/napi-loader\.js$/ }, () => ({
        path: 'loader',
        namespace: 'napi',
      }));
      build.onLoad({ filter: /./, namespace: 'napi' }, async () => ({
        contents: `${imports}
          export const loader = {
            ...${JSON.stringify(facts)},
            url: () => (typeof __webpack_require__ === 'function' ? undefined : import.meta.url),
            run(require, module = { exports: {} }) {
              ${await napiLoader(manifest)}
              return module.exports;
            },
            neverRun(platform) {
              ${names}
            },
          };`,
      }));
    },
  };
}
