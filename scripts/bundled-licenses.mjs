import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

/** Writes the licence of every package whose code is in the bundle, as those licences require. */
export function writeLicenses(metafile, path) {
  const folders = Object.keys(metafile.inputs).map((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0]);
  const notices = [...new Set(folders)].filter(Boolean).map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
  });
  writeFileSync(path, notices.sort().join(`\n${'-'.repeat(80)}\n`));
}
