export type TroubleKind = 'damaged' | 'newer'

export interface Backup {
  path: string
  madeAt: number
  bytes: number
  /** An automatic backup, which newer ones will replace. */
  isRolling: boolean
}

export const ROLLING_BACKUPS = 3

/** A phase of long work on the whole catalog, or on a backup that is being restored. */
export interface CatalogWork {
  phase: 'checking' | 'backingUp' | 'upgrading' | 'shrinking' | 'copyingBackup' | 'checkingBackup'
  bytes: number
  /** Left out where SQLite does not tell how far it is. */
  share?: number
}

/** What a restore or a reset left behind. */
export interface Replacement {
  setAsideIn: string | null
  /** Runs that only the old catalog has, and that do not come back. Null if it cannot be read. */
  leftBehind: { name: string; host: string; path: string }[] | null
}

/** The screens' preference that holds the last `Replacement`, until the user has read it. */
export const REPLACEMENT_NOTICE = 'replacement'

/** Why Stepwatch will not write to its catalog, and what could take its place. */
export interface CatalogTrouble {
  kind: TroubleKind
  path: string
  /** It opened, so what the damage has spared can still be read. */
  isReadable: boolean
  /** Those that this version can use, the newest first. */
  backups: Backup[]
}
