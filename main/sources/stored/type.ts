import { STORED } from '../../model/source-traits'
import type { DirectType } from '../source-type'
import { StoredSource } from './stored-source'

export const stored: DirectType = {
  kind: STORED,
  location: 'none',
  files: 'none',
  open: async () => new StoredSource(),
}
