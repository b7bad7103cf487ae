// Writes moments as Parquet, with the columns of the CSV. It holds one row group at a time.
import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer'
import type { Setting } from '@shared/model'
import { metricColumns, PLACE_COLUMNS, placeOf, type ExportedRun } from './rows'

const CELLS_PER_GROUP = 1_000_000
const ROWS_PER_GROUP = { least: 500, most: 50_000 }
const ROWS_BETWEEN_PAUSES = 1000

const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8' } as const
/** The others are doubles. So is the step, which some trainers count in fractions. */
const TYPES = new Map<string, Omit<SchemaElement, 'name'>>([
  ['run', TEXT],
  ['run_id', TEXT],
  ['attempt', { type: 'INT32' }],
  ['superseded', { type: 'BOOLEAN' }],
  [
    'time',
    {
      type: 'INT64',
      converted_type: 'TIMESTAMP_MILLIS',
      logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MILLIS' },
    },
  ],
])

/** Yields empty pieces too, so that whoever drives it can pause. */
export function* parquetPieces(runs: ExportedRun[]): Generator<Uint8Array> {
  const { columns, placesOf } = metricColumns(runs)
  const names = [...PLACE_COLUMNS, ...columns]
  const writer = new ByteWriter()
  const file = new ParquetWriter({
    writer,
    createdBy: 'Stepwatch',
    schema: [
      { name: 'root', num_children: names.length },
      ...names.map((name): SchemaElement => ({
        name,
        repetition_type: 'OPTIONAL',
        ...(TYPES.get(name) ?? { type: 'DOUBLE' }),
      })),
    ],
  })
  const { least, most } = ROWS_PER_GROUP
  const size = Math.max(least, Math.min(most, Math.floor(CELLS_PER_GROUP / names.length)))
  const cells = names.map(() => Array<Setting | bigint>(size).fill(null))
  let rows = 0

  function written(): Uint8Array {
    const bytes = writer.getBytes().slice()
    writer.index = 0
    return bytes
  }

  function writeGroup(): Uint8Array {
    const columnData = names.map((name, at) => ({
      name,
      data: cells[at]!.slice(0, rows),
      offsetIndex: false,
    }))
    void file.write({ columnData, rowGroupSize: size })
    for (const column of cells) column.fill(null)
    rows = 0
    return written()
  }

  for (const run of runs) {
    const places = placesOf(run)
    for (const moment of run.moments()) {
      const place = placeOf(run.detail, moment, (time) => BigInt(Math.trunc(time)))
      place.forEach((value, at) => (cells[at]![rows] = value))
      for (const [metric, value] of moment.values)
        cells[PLACE_COLUMNS.length + places.get(metric)!]![rows] = value
      if (++rows === size) yield writeGroup()
      else if (rows % ROWS_BETWEEN_PAUSES === 0) yield new Uint8Array()
    }
  }
  if (rows > 0) yield writeGroup()
  void file.finish()
  yield written()
}
