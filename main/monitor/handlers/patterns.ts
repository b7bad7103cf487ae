// The user's corrections to what is read: patterns for missed numbers, roles, hidden series.
import { plainText } from '@shared/ansi'
import type { Handlers, Replies } from '@shared/contract'
import { UsageError } from '@shared/errors'
import { toValue, type Pattern } from '@shared/model'
import { compilePattern } from '@shared/patterns'
import type { Catalog } from '../../catalog/catalog'
import { readLogsAgain } from '../ingest/outdating'
import { changeChoices } from '../runs/status'
import { viewOf } from '../runs/stored-run'

const PREVIEW_BYTES = 4 * 1024 ** 2
const PREVIEW_MATCHES = 50
const PREVIEW_LINE_LENGTH = 300
const MAX_PATTERNS = 100

type Teaching = Pick<
  Handlers,
  'series.adjust' | 'patterns.list' | 'patterns.preview' | 'patterns.add' | 'patterns.remove'
>

function preview(catalog: Catalog, log: number, template: string): Replies['patterns.preview'] {
  const pattern = compilePattern(template)
  const bytes = catalog.logs.bytes(log, 0, PREVIEW_BYTES)
  const reply: Replies['patterns.preview'] = {
    matches: [],
    count: 0,
    whole: bytes.length < PREVIEW_BYTES,
  }
  for (const line of bytes
    .toString()
    .split(/[\r\n]+/)
    .map(plainText)) {
    const value = pattern.match(line)
    if (value === undefined) continue
    if (reply.count++ < PREVIEW_MATCHES)
      reply.matches.push({ line: line.slice(0, PREVIEW_LINE_LENGTH), value: toValue(value) })
  }
  return reply
}

export function patternHandlers(catalog: Catalog, refollow: (id: string) => void): Teaching {
  /** Other runs keep what they have; the new patterns apply to whatever they print from now on. */
  function readAgainWith(reference: string, patterns: Pattern[]): null {
    const { id } = catalog.runs.resolve(reference).summary
    catalog.database.write(() => {
      catalog.preferences.setPatterns(patterns)
      readLogsAgain(catalog, id)
    })
    refollow(id)
    return null
  }
  const others = (name: string) =>
    catalog.preferences.patterns().filter((pattern) => pattern.name !== name)

  return {
    'patterns.list': () => catalog.preferences.patterns(),
    'patterns.preview': ({ log, template }) => preview(catalog, log, template),

    'patterns.remove'({ run, name }) {
      if (run) return readAgainWith(run, others(name))
      catalog.database.write(() => catalog.preferences.setPatterns(others(name)))
      return null
    },

    'patterns.add'({ run, pattern: { name: typed, template } }) {
      const name = typed.trim()
      compilePattern(template)
      const kept = others(name)
      const isReplacement = kept.length < catalog.preferences.patterns().length
      const isTaken = catalog.series
        .ofRun(catalog.runs.resolve(run).summary.id)
        .some(({ key }) => key === name)
      if (name === '') throw new UsageError('Give the series a name.')
      if (isTaken && !isReplacement)
        throw new UsageError(`This run already has a series called "${name}".`)
      if (kept.length >= MAX_PATTERNS)
        throw new UsageError(`There can be ${MAX_PATTERNS} patterns. Remove one first.`)
      return readAgainWith(run, [...kept, { name, template }])
    },

    'series.adjust': ({ run, key, ...change }) =>
      catalog.database.write(() => {
        const record = catalog.runs.resolve(run)
        const { key: exactKey } = viewOf(catalog, record).metric(key)
        const earlier = record.choices.series.find((choice) => choice.key === exactKey)
        const series = [
          ...record.choices.series.filter((choice) => choice !== earlier),
          { ...earlier, ...change, key: exactKey },
        ]
        changeChoices(catalog, record, { series })
        return null
      }),
  }
}
