import { DEFAULT_SETTINGS, type AppSettings } from '@shared/app-settings'
import type { Directions } from '@shared/comparison'
import type { Layout } from '@shared/layout'
import type { Pattern } from '@shared/model'
import type { Correction } from '@shared/reading'
import { EMPTY_LAYOUT } from '../model/layout-changes'
import type { ProcessIdentity } from '../model/process-identity'
import type { Database } from './database'

const PATTERNS = 'patterns'
const CORRECTIONS = 'corrections'
const DIRECTIONS = 'directions'
const LAYOUT_REVISION = 'revision of layouts'
const OPEN_APPS = 'open apps'
const REPLACED_AT = 'replaced at'

/** Choices that belong to no single run. */
export class Preferences {
  constructor(private readonly database: Database) {}

  get(key: string): unknown {
    const row = this.database.get<{ value: string }>(
      'SELECT value FROM preferences WHERE key = ?',
      key,
    )
    return row ? JSON.parse(row.value) : null
  }

  set(key: string, value: unknown): void {
    this.database.run(
      'INSERT OR REPLACE INTO preferences VALUES (?, ?)',
      key,
      JSON.stringify(value),
    )
  }

  /** The screens' own preferences are kept apart from the monitor's. */
  ofScreen(key: string): unknown {
    return this.get(`screen ${key}`)
  }

  setOfScreen(key: string, value: unknown): void {
    this.set(`screen ${key}`, value)
  }

  /** When this catalog took the place of another. */
  replacedAt(): number | null {
    return this.get(REPLACED_AT) as number | null
  }

  setReplacedAt(time: number): void {
    this.set(REPLACED_AT, time)
  }

  /** The processes that have followed the whole catalog. Some may have ended. */
  openApps(): ProcessIdentity[] {
    return (this.get(OPEN_APPS) ?? []) as ProcessIdentity[]
  }

  setOpenApps(apps: ProcessIdentity[]): void {
    this.set(OPEN_APPS, apps)
  }

  settings(): AppSettings {
    const saved = Object.keys(DEFAULT_SETTINGS)
      .map((key) => [key, this.get(key)])
      .filter(([, value]) => value !== null)
    return { ...DEFAULT_SETTINGS, ...Object.fromEntries(saved) }
  }

  patterns(): Pattern[] {
    return (this.get(PATTERNS) ?? []) as Pattern[]
  }

  setPatterns(patterns: Pattern[]): void {
    this.set(PATTERNS, patterns)
  }

  corrections(): Correction[] {
    return (this.get(CORRECTIONS) ?? []) as Correction[]
  }

  correctionsFor(run: string): Correction[] {
    return this.corrections().filter(({ onlyIn = run }) => onlyIn === run)
  }

  setCorrections(corrections: Correction[]): void {
    this.set(CORRECTIONS, corrections)
  }

  directions(): Directions {
    return (this.get(DIRECTIONS) ?? {}) as Directions
  }

  setDirections(directions: Directions): void {
    this.set(DIRECTIONS, directions)
  }

  layout(project: string): Layout {
    return (this.get(`layout ${project}`) as Layout | null) ?? EMPTY_LAYOUT
  }

  /** The catalog's revision when any layout was last changed. */
  layoutRevision(): number {
    return Number(this.get(LAYOUT_REVISION))
  }

  setLayout(project: string, layout: Layout, revision: number): void {
    this.set(`layout ${project}`, layout)
    this.set(LAYOUT_REVISION, revision)
  }

  watchedFolders(): { host: string; path: string }[] {
    return this.database.all('SELECT host, path FROM watched_folders')
  }

  unwatchFolder(host: string, path: string): void {
    this.database.run('DELETE FROM watched_folders WHERE host = ? AND path = ?', host, path)
  }

  /** Returns false if it was watched already. */
  watchFolder(host: string, path: string): boolean {
    const sql = 'INSERT OR IGNORE INTO watched_folders VALUES (?, ?)'
    return this.database.run(sql, host, path).changes > 0
  }
}
