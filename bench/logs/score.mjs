// Scores the built product on labelled logs:  node bench/logs/score.mjs LABELS.json FOLDER [--totals]
// With --totals it prints no misses, so that a batch can be scored without being looked at.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    totals: { type: 'boolean' },
    program: { type: 'string', default: 'dist/main/stepwatch.js' },
  },
})
const [labelsPath, folder] = positionals

function readRuns(paths) {
  const home = mkdtempSync(join(tmpdir(), 'stepwatch-score-'))
  try {
    const printed = execFileSync(process.execPath, [flags.program, 'add', ...paths, '--json'], {
      env: { ...process.env, STEPWATCH_HOME: home },
      stdio: ['ignore', 'pipe', 'ignore'],
      maxBuffer: 2 ** 30,
    })
    return JSON.parse(printed.toString())
  } finally {
    rmSync(home, { recursive: true })
  }
}

const wordsOf = (name) => name.toLowerCase().match(/\p{L}{2,}/gu) ?? [name.toLowerCase()]
const numberOf = (value) => Number(String(value).replace(/inf$/i, 'Infinity'))

function isSameValue(read, label) {
  if (label == null) return true
  const [a, b] = [numberOf(read), numberOf(label)]
  return Object.is(a, b) || Math.abs(a - b) <= 1e-6 * Math.abs(b)
}

/** Both steps may be off by the same one, since a trainer may count from 0. */
function hasSameSteps({ firstStep, lastStep }, label) {
  if (label.first_step == null || label.last_step == null) return true
  const shift = (firstStep ?? NaN) - label.first_step
  return Math.abs(shift) <= 1 && lastStep - label.last_step === shift
}

const sharesWord = ({ key }, label) =>
  wordsOf(label.printed).some((word) => key.toLowerCase().includes(word))

const isRight = (series, label) =>
  (!series.hidden || series.hiddenAs === 'duplicate') &&
  isSameValue(series.first, label.first) &&
  isSameValue(series.last, label.last) &&
  series.count === (label.count ?? series.count) &&
  hasSameSteps(series, label)

const ADDED_WORD = /^(train|eval|test|summary|rank)$/
const nameOf = (key) =>
  (key.toLowerCase().match(/\p{L}+/gu) ?? []).filter((word) => !ADDED_WORD.test(word))
const holds = (long, short) => short.length > 0 && short.every((word) => long.includes(word))

/** A series is junk if its name is labelled so, or is like none of the labelled metrics. */
function isJunk({ key }, { metrics, junk = [], series }) {
  if (junk.includes(key)) return true
  if (!metrics) return false
  const names = [...metrics, ...series.map(({ printed }) => printed)]
  const own = nameOf(key)
  return !names.some((name) => name === key || holds(own, nameOf(name)) || holds(nameOf(name), own))
}

const describe = (one) =>
  `${one.count} × ${one.first}..${one.last} at ${one.firstStep ?? one.first_step}..${one.lastStep ?? one.last_step}`

const totals = new Map(['series', 'roles', 'endings', 'junk', 'files'].map((name) => [name, []]))

/** Returns the file's misses. */
function score(labels, run) {
  const misses = []
  function check(kind, isCounted, miss) {
    totals.get(kind).push(isCounted)
    if (isCounted === (kind === 'junk')) misses.push(miss)
  }
  for (const label of labels.series) {
    const near = run.series.filter((series) => sharesWord(series, label))
    const right = near.filter((series) => isRight(series, label))
    const read = near.slice(0, 3).map((series) => `'${series.key}' ${describe(series)}`)
    check('series', right.length > 0, `'${label.printed}' ${describe(label)}; read ${read}`)
    if (right.length === 0 || label.role === 'other') continue
    const hasRole = right.some(({ role }) => role === label.role)
    check('roles', hasRole, `'${label.printed}' is ${label.role}; read ${right[0].role}`)
  }
  check('endings', run.ending === labels.ending, `ends ${labels.ending}; read ${run.ending}`)
  for (const series of run.series.filter(({ hidden }) => !hidden))
    check('junk', isJunk(series, labels), `junk '${series.key}' ${describe(series)}`)
  totals.get('files').push(misses.length === 0)
  return misses
}

const all = JSON.parse(readFileSync(labelsPath, 'utf8'))
const present = all.filter(({ file }) => existsSync(join(folder, file)))
const paths = present.map(({ file }) => realpathSync(join(folder, file)))
const runs = readRuns(paths)
present.forEach((labels, at) => {
  const run = runs.find(({ files }) => files.includes(paths[at])) ?? { series: [] }
  for (const miss of score(labels, run)) if (!flags.totals) console.log(`${labels.file}: ${miss}`)
})
if (present.length < all.length) console.log(`${all.length - present.length} logs are missing.`)
const figures = [...totals].map(([name, checks]) => {
  const count = checks.filter(Boolean).length
  return `${name} ${count}/${checks.length} (${((100 * count) / checks.length || 0).toFixed(1)}%)`
})
console.log(figures.join('  '))
