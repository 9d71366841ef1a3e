/** Fetches a pinned uv, from the wheel that its makers publish. */

import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, StridedError } from '@strided/layout/internal';
import { cacheFolder, platformName } from '@strided/native';

const VERSION = '0.14.0';

const LINUX_ARM = [
  'manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64',
  '8e0f49f43a6b8dffa1101e53543e751f8ef2b89e2554b820dfd556bc4a4ae3c3',
];

/** The tag and the SHA-256 of each platform's wheel. */
const WHEELS: Record<string, string[] | undefined> = {
  'darwin-arm64': [
    'macosx_11_0_arm64',
    'facb765f1064d5831935155ff350e181a691aeb57671edac3df03e4fc19c43ee',
  ],
  'darwin-x64': [
    'macosx_10_12_x86_64',
    '278b26679b8213678e50c675d44fe374086ae4451c10503021fba1745af1317f',
  ],
  'linux-arm64-gnu': LINUX_ARM,
  'linux-arm64-musl': LINUX_ARM,
  'linux-x64-gnu': [
    'manylinux2014_x86_64.manylinux_2_17_x86_64',
    'db600d1278ae358b79cad74f956e1e147a9d234303dbf67c2749bb9f0446bb66',
  ],
  'linux-x64-musl': [
    'musllinux_1_1_x86_64',
    'f8931a38a233d76dcd5ce36056d53d5e9cd3d68b0eecbd8a4efdf059abdd731c',
  ],
  'win32-x64-msvc': [
    'win_amd64',
    'bf2aa77b0798ddc74520593c4a89f37deca603761eec08a792587a934f42ecb3',
  ],
};

const PROGRAM = process.platform === 'win32' ? 'uv.exe' : 'uv';

/** The index's page that lists uv's files. A mirror is named as it is to uv itself. */
function pageOfUv(): URL {
  const { UV_DEFAULT_INDEX, UV_INDEX_URL } = process.env;
  const index = UV_DEFAULT_INDEX || UV_INDEX_URL || 'https://pypi.org/simple';
  return new URL(`${index.replace(/^[\w-]+=/, '').replace(/\/$/, '')}/uv/`);
}

/** The credentials in the page's URL go only to its own server. */
async function get(address: URL, page: URL): Promise<Response> {
  const url = Object.assign(new URL(address), { username: '', password: '' });
  const headers = new Headers({ accept: 'text/html, */*;q=0.1' });
  if (page.username !== '' && url.origin === page.origin) {
    const login = Buffer.from(decodeURIComponent(`${page.username}:${page.password}`));
    headers.set('authorization', `Basic ${login.toString('base64')}`);
  }
  const response = await fetch(url, { headers }).catch((error) => {
    throw new Error(`${url.host} cannot be reached (${messageOf(error.cause ?? error)})`);
  });
  if (!response.ok) throw new Error(`${url.host} answered ${response.status}`);
  return response;
}

async function download(): Promise<Uint8Array> {
  const [tag, digest] = WHEELS[platformName()] ?? [];
  if (tag === undefined) throw new Error(`none is pinned for ${platformName()}`);
  const name = `uv-${VERSION}-py3-none-${tag}.whl`;
  const page = pageOfUv();
  const listing = await get(page, page);
  const links = [...(await listing.text()).matchAll(/href="([^"#]*)/g)].map(([, link]) => link);
  const link = links.find((each) => each.includes(name));
  if (link === undefined) throw new Error(`${page.host} does not list ${name}`);
  const response = await get(new URL(link.replaceAll('&amp;', '&'), listing.url), page);
  const wheel = new Uint8Array(await response.arrayBuffer());
  if (createHash('sha256').update(wheel).digest('hex') !== digest) {
    throw new Error(`the ${name} that came has the wrong SHA-256, so it was not run`);
  }
  const { unzipSync } = await import('fflate');
  const member = `uv-${VERSION}.data/scripts/${PROGRAM}`;
  return unzipSync(wheel, { filter: (file) => file.name === member })[member];
}

/** The path of the pinned uv, which is fetched once for each user. */
export async function pinnedUv(): Promise<string> {
  const path = join(cacheFolder('uv'), `${VERSION}-${platformName()}`, PROGRAM);
  if (existsSync(path)) return path;
  console.error(`Fetching uv ${VERSION}, which installs Python's packages`);
  const draft = `${path}.${randomUUID()}`;
  try {
    const program = await download();
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, program, { mode: 0o755 });
    renameSync(draft, path);
    return path;
  } catch (cause) {
    if (existsSync(draft)) rmSync(draft);
    const remedy = 'check the network, or install uv yourself and put it on the PATH';
    throw new StridedError('ERR_IO', `cannot fetch uv: ${messageOf(cause)}; ${remedy}`, { cause });
  }
}
