// The tools that answer with a picture.
import { z } from 'zod'
import { element } from '@shared/charts/figure-frame'
import { formatBytes, fullName } from '@shared/display'
import { messageOf, UsageError } from '@shared/errors'
import { itemsAt, type MediaContents } from '@shared/media'
import type { Axis, RunSummary } from '@shared/model'
import { suggestion } from '@shared/suggestion'
import { someRuns } from '../cli/choosing'
import { currentRun, withLabels, type Ask } from '../cli/client'
import { axis as axisNamed } from '../cli/options'
import { maskText } from '../model/secrets/masking'
import { chartSvg, type FigureLine } from './chart-figure'
import { pngOf } from './png'
import { asLogText, axis, reply, run, tool, where, withoutEmpty } from './tool'

const CHART_PIXELS = 900
const CHART_COLUMNS = 400
const MAX_LINES = 24
/** A larger image, or one of another type, is drawn again at this size. */
const AS_LOGGED = { bytes: 300_000, types: ['image/png', 'image/jpeg'] }
const IMAGE_PIXELS = 512

const asPicture = (bytes: Buffer, mimeType = 'image/png') =>
  ({ type: 'image', data: bytes.toString('base64'), mimeType }) as const

interface Wanted {
  runs: RunSummary[]
  series: string[]
  axis: Axis | undefined
  range: [number | null, number | null]
}

/** Without an axis, all take that of the first line. A run that lacks a series is only noted. */
async function linesOf(ask: Ask, { runs, series, range, ...wanted }: Wanted) {
  const lines: FigureLine[] = []
  const notes: string[] = []
  let x = wanted.axis
  for (const one of runs) {
    for (const name of series) {
      try {
        const found = await ask('series.points', { run: one.id, key: name, axis: x, limit: 1 })
        const curves = [{ run: one.id, key: found.key }]
        x = found.axis
        const [curve] = await ask('series.curves', {
          curves,
          axis: x,
          range,
          columns: CHART_COLUMNS,
        })
        const traces = curve!.traces.filter(({ superseded }) => !superseded)
        lines.push({ label: maskText(`${fullName(one)}: ${found.key}`), traces })
      } catch (error) {
        notes.push(`${one.name}: ${messageOf(error)}`)
      }
    }
  }
  return { lines, notes, axis: x! }
}

export const getChart = tool({
  name: 'get_chart',
  title: 'Get a chart',
  description:
    'A PNG chart of metrics or formulas, for one run or several, unsmoothed and in the units that each logged. ' +
    'A dotted upright marks a NaN.',
  input: z.strictObject({
    runs: z.array(run).default([]),
    where: where.optional(),
    series: z.array(z.string().min(1)).min(1).default(['train_loss']).describe('As in get_series'),
    axis,
    from: z.number().optional().describe('The lowest x'),
    to: z.number().optional().describe('The highest x'),
    logScale: z.boolean().default(false),
  }),
  async answer(ask, { series, from = null, to = null, logScale, ...input }) {
    const named = input.runs.length > 0 || input.where ? input.runs : ['last']
    const runs = await withLabels(ask, await someRuns(ask, named, input))
    if (runs.length * series.length > MAX_LINES)
      throw new UsageError(`A chart has at most ${MAX_LINES} lines. Choose fewer runs or series.`)
    const x = input.axis ? axisNamed(input.axis) : undefined
    const {
      lines,
      notes,
      axis: drawn,
    } = await linesOf(ask, { runs, series, axis: x, range: [from, to] })
    const svg = chartSvg(lines, drawn, maskText(series.join(', ')), logScale)
    if (!svg) throw new Error(notes[0] ?? 'There are no points to draw.')
    return [
      asPicture(await pngOf(svg, CHART_PIXELS)),
      ...reply(withoutEmpty({ lines: lines.map(({ label }) => label), notDrawn: notes })),
    ]
  },
})

async function pictureOf({ type, base64 }: MediaContents) {
  const bytes = Buffer.from(base64, 'base64')
  const isPlain = AS_LOGGED.types.includes(type)
  if (isPlain && bytes.length <= AS_LOGGED.bytes) return asPicture(bytes, type)
  if (!isPlain && type !== 'image/gif')
    throw new Error(`That is ${formatBytes(bytes.length)} of ${type}. "stepwatch media" saves it.`)
  const size = { width: IMAGE_PIXELS, height: IMAGE_PIXELS }
  const image = element('image', { ...size, href: `data:${type};base64,${base64}` })
  const svg = element('svg', { ...size, xmlns: 'http://www.w3.org/2000/svg' }, image)
  return asPicture(await pngOf(svg.xml, IMAGE_PIXELS))
}

export const getImage = tool({
  name: 'get_image',
  title: 'Get a logged image',
  description: 'An image that a run logged, such as a sample. explain_run lists their keys.',
  input: z.strictObject({
    run: run.default('last'),
    key: z.string().min(1).optional().describe('Left out, the first'),
    step: z
      .number()
      .optional()
      .describe('The last step up to this one is taken, or else the first'),
    index: z.int().min(0).default(0).describe('Among the images of that step'),
  }),
  async answer(ask, { run: reference, step = Infinity, index, ...input }) {
    const { id, name, media } = await currentRun(ask, reference)
    const keys = media.flatMap((one) => (one.kind === 'image' ? one.key : []))
    const key = input.key ?? keys[0]
    if (key === undefined) throw new Error(`${name} has logged no images.`)
    if (!keys.includes(key))
      throw new UsageError(`${name} has no images under "${key}".${suggestion(key, keys)}`)
    const items = itemsAt(await ask('media.list', { run: id, key, kind: 'image' }), step)
    const item = items[index]
    if (!item) throw new UsageError(`That step has ${items.length} images, counted from 0.`)
    const [contents] = item.hash ? await ask('media.read', { hashes: [item.hash] }) : []
    if (!contents) throw new Error('That image has not been copied from its host yet.')
    const about = { run: id, key, step: item.step, imagesAtStep: items.length }
    return [
      await pictureOf(contents),
      ...reply({ ...about, ...(item.caption && asLogText(item.caption)) }),
    ]
  },
})
