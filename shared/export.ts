export const EXPORT_FORMATS = [
  'csv',
  'jsonl',
  'parquet',
  'summary',
  'passport',
  'passport-json',
  'bundle',
  'patch',
  'html',
] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

export interface ExportSlice {
  base64: string
  /** How much of the work is done, from 0 to 1. */
  share: number
  isLast: boolean
}
