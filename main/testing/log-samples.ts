// Sample logs, kept as text in text/samples. Each opens with `=== its name`. Its log follows, in
// which ␍ is a carriage return and ␛ an escape. Lines that start with `>> ` say all that is read.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { plural } from '@shared/display'

const EXPECTED = '>> '

export const familiesIn = (folder) =>
  readdirSync(folder)
    .filter((file) => file.endsWith('.txt'))
    .map((file) => ({ file, samples: samplesIn(readFileSync(join(folder, file), 'utf8')) }))

function samplesIn(text) {
  return text
    .split(/^=== /m)
    .slice(1)
    .map((section) => {
      const [name, ...lines] = section.replace(/\n+$/, '').split('\n')
      const log = lines.filter((line) => !line.startsWith(EXPECTED)).join('\n')
      return {
        name,
        log: `${log}\n`.replaceAll('␍', '\r').replaceAll('␛', '\x1b'),
        expected: lines
          .filter((line) => line.startsWith(EXPECTED))
          .map((line) => line.slice(EXPECTED.length)),
      }
    })
}

function describeSeries({ key, role, count, first, last, firstStep, lastStep, byEpoch, hiddenAs }) {
  const span = (from, to) => (count === 1 ? `${from}` : `${from}..${to}`)
  const where =
    firstStep === null ? '' : ` at ${byEpoch ? 'epoch ' : ''}${span(firstStep, lastStep)}`
  return `${key}${role === 'other' ? '' : ` (${role})`}: ${count} × ${span(first, last)}${where}${hiddenAs ? `, hidden as ${hiddenAs}` : ''}`
}

/** A run in the words of a sample's `>> ` lines. */
export function describeRun({ ending, attempts, series, results, warnings }) {
  const resultNames = Object.keys(results)
  return [
    `ending ${ending}${attempts > 1 ? `, ${attempts} attempts` : ''}`,
    ...series.map(describeSeries),
    ...(resultNames.length > 0 ? [`results ${resultNames.join(', ')}`] : []),
    ...(warnings.length > 0 ? [plural(warnings.length, 'warning')] : []),
  ]
}
