// Takes a batch's logs out of clones of their repositories, which it names if they are missing:
//   node bench/logs/extract.mjs LABELS.json CLONES FOLDER
// CLONES holds OWNER/NAME for each. The logs belong to their authors, so keep FOLDER out of the project.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const [labelsPath, clones, folder] = process.argv.slice(2)
mkdirSync(folder, { recursive: true })

for (const { file, source, sha256 } of JSON.parse(readFileSync(labelsPath, 'utf8'))) {
  const command = ['-C', join(clones, source.repo), 'show', `${source.commit}:${source.path}`]
  const { status, stdout } = spawnSync('git', command, { maxBuffer: 2 ** 26 })
  if (status !== 0) console.log(`missing: ${source.repo}`)
  else if (createHash('sha256').update(stdout).digest('hex') !== sha256)
    console.log(`differs: ${file}`)
  else writeFileSync(join(folder, file), stdout)
}
