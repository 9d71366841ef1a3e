import type { Break } from './break.js';

const SHARDED = `
  strided.saveSafetensors(at('model-00001-of-00001.safetensors'), { x: Int8Array.of(1) });
  const index = JSON.stringify({ weight_map: { x: 'model-00001-of-00001.safetensors' } });
  const indexPath = at('model.safetensors.index.json');`;

/** Loads and saves. */
export const FILE_BREAKS: Break[] = [
  {
    change: 'a file that is written to while it is open is refused',
    upgrade: 'open it again',
    code: `
      const path = at('a.safetensors');
      strided.saveSafetensors(path, { x: Int8Array.of(1) });
      const file = strided.openSafetensors(path);
      fs.writeFileSync(path, strided.encodeSafetensors({ x: Int8Array.of(2, 3) }));
      console.log(file.get('x').get(0)); // 2`,
    error: /ERR_IO/,
    edit: ['file.get', 'strided.openSafetensors(path).get'],
  },
  {
    change: 'a folder with both a whole model and a sharded one is refused',
    upgrade: 'name the one that you mean',
    code: `${SHARDED}
      fs.writeFileSync(indexPath, index);
      strided.saveSafetensors(at('model.safetensors'), { x: Int8Array.of(2) });
      console.log(strided.openSafetensors(folder).get('x').get(0)); // 1`,
    error: /ERR_FORMAT/,
    edit: ['openSafetensors(folder)', 'openSafetensors(indexPath)'],
  },
  {
    change: 'a folder with a lone shard and no index is refused',
    upgrade: 'name the shard',
    code: `
      const shard = at('model-00001-of-00002.safetensors');
      strided.saveSafetensors(shard, { x: Int8Array.of(1) });
      console.log(strided.openSafetensors(folder).names); // [ 'x' ]`,
    error: /ERR_FORMAT/,
    edit: ['openSafetensors(folder)', 'openSafetensors(shard)'],
  },
  {
    change: 'an index in UTF-16 is refused',
    upgrade: 'save it as UTF-8',
    code: `${SHARDED}
      fs.writeFileSync(indexPath, '\\ufeff' + index, 'utf16le');
      console.log(strided.openSafetensors(indexPath).names); // [ 'x' ]`,
    error: /ERR_FORMAT/,
    edit: ["'\\ufeff' + index, 'utf16le'", 'index'],
  },
  {
    change: 'a save over a file that is mapped for writing is refused',
    upgrade: 'close the mapping first',
    code: `
      fs.writeFileSync(at('a'), new Uint8Array(4));
      const mapped = strided.mapFile(at('a'), { mode: 'write' });
      strided.saveNpy(at('a'), Int8Array.of(1));
      console.log(strided.loadNpy(at('a')).toArray()); // [ 1 ]`,
    error: /ERR_IO/,
    edit: ['strided.saveNpy', 'mapped.close(); strided.saveNpy'],
  },
  {
    change: "an archive's names lack its members that are not arrays",
    upgrade: 'read those with a zip library',
    code: `
      const zipfile = strided.startPython().import('zipfile');
      const archive = zipfile.ZipFile(at('a.npz'), 'w');
      archive.writestr('meta.json', '{}');
      archive.close();
      console.log(strided.openNpz(at('a.npz')).names.length); // 1`,
    error: null,
    edit: ["strided.openNpz(at('a.npz')).names", "[...zipfile.ZipFile(at('a.npz')).namelist()]"],
  },
  {
    change: 'dates load with their own dtype',
    upgrade: 'view them as int64',
    code: `
      strided.saveNpy(at('a.npy'), View.fromArray([7n]).view({ dtype: '<M8[D]' }));
      console.log(strided.loadNpy(at('a.npy')).expect('int64').size); // 1`,
    error: /ERR_DTYPE/,
    edit: ['.expect', ".view({ dtype: 'int64' }).expect"],
  },
];
