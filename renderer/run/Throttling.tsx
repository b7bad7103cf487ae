import { splitGpuKey } from '@shared/gpu-series'
import { throttleReasons } from '@shared/gpu-words'
import { isLive, type RunDetail } from '@shared/model'
import { useRequest } from '../api/queries'

/** The masks come reduced like any curve, so with more columns fewer brief reasons are lost. */
const COLUMNS = 500

/** Which GPUs have been held back, and why. */
export function Throttling({ run }: { run: RunDetail }) {
  const series = run.system.filter(({ key }) => splitGpuKey(key)?.measure === 'throttle')
  const curves = series.map(({ key }) => ({ run: run.id, key }))
  const wanted = { curves, axis: 'time' as const, range: null, columns: COLUMNS }
  const { data } = useRequest('series.curves', curves.length > 0 ? wanted : null, {
    runs: [run.id],
  })
  if (!data || curves.length === 0) return null

  const labelsByWords = new Map<string, string[]>()
  for (const { key, traces } of data) {
    const masks = traces.flatMap(({ y }) => y)
    const ever = throttleReasons(masks.reduce((all, mask) => all | mask, 0))
    const now = isLive(run.state) ? throttleReasons(masks.at(-1) ?? 0) : []
    const earlier = ever.filter((reason) => !now.includes(reason))
    const words = [
      now.length > 0 && `now by ${now.join(', ')}`,
      earlier.length > 0 && `at times by ${earlier.join(', ')}`,
    ]
      .filter(Boolean)
      .join('; ')
    if (words)
      labelsByWords.set(words, [...(labelsByWords.get(words) ?? []), splitGpuKey(key)!.label])
  }
  const sentences = [...labelsByWords].map(
    ([words, labels]) => `GPU ${labels.join(', ')}: throttled ${words}.`,
  )
  return <p className="card notice">{sentences.join(' ') || 'No throttling was seen.'}</p>
}
