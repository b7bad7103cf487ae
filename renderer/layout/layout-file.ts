// A layout as a file, for another project or another person.
import { formatBytes } from '@shared/display'
import { LAYOUT_VERSION, layoutSchema, type Layout } from '@shared/layout'

const MARK = 'stepwatchLayout'
const MAX_BYTES = 4 * 1024 ** 2

export const fileOfLayout = (layout: Layout): Blob =>
  new Blob([`${JSON.stringify({ [MARK]: LAYOUT_VERSION, ...layout }, null, 2)}\n`], {
    type: 'application/json',
  })

export async function layoutOfFile(file: File): Promise<Layout> {
  const refusal = (reason: string) => new Error(`${file.name} ${reason}. Nothing was changed.`)
  if (file.size > MAX_BYTES)
    throw refusal(`is too large for a layout: over ${formatBytes(MAX_BYTES)}`)
  const document = await new Response(file).json().catch(() => {
    throw refusal('is not JSON in UTF-8')
  })
  if (typeof document?.[MARK] !== 'number') throw refusal('is not a Stepwatch layout')
  if (document[MARK] > LAYOUT_VERSION) throw refusal('was written by a newer Stepwatch')
  const { data, error } = layoutSchema.safeParse(document)
  const [issue] = error?.issues ?? []
  if (issue)
    throw refusal(`has a mistake at ${issue.path.join('.')}: ${issue.message.replace(/\.$/, '')}`)
  const ids = data!.sections.flatMap(({ id, charts }) => [
    `section ${id}`,
    ...charts.map((chart) => `chart ${chart.id}`),
  ])
  const twice = ids.find((id, at) => ids.indexOf(id) < at)
  if (twice) throw refusal(`has the id of ${twice} twice`)
  return data!
}
