import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

/** Writes the licence of every package whose code is in the bundle, as those licences require. */
export function writeLicenses(inputs, path) {
  const folders = inputs.map((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0]);
  // What a package has vendored comes under that package's own notice.
  const packages = [...new Set(folders)].filter((folder) => folder && existsSync(`${folder}/package.json`));
  const notices = packages.map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
  });
  writeFileSync(path, notices.sort().join(`\n${'-'.repeat(80)}\n`));
}
