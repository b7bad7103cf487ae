import { MAX_DIFF_BYTES } from '../../formats/code/code-record'
import record from './record.sh?raw'

export const CODE_FUNCTIONS = `exec 2>/dev/null\n${record}`

/** The argument of `sw_record_git`. */
export const diffBytes = (recordsCode: boolean): number => (recordsCode ? MAX_DIFF_BYTES + 1 : 0)
