/** A process, told apart from any later one with the same pid. */
export interface ProcessIdentity {
  pid: number
  /** When it started, in the system's own terms. Null where only the pid is known. */
  started: string | null
  hostname: string
  boot: string | null
}
