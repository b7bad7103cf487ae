// Chooses a build of SQLite that loads on this Node and this system.
import type Sqlite from 'better-sqlite3'
import { messageOf } from '@shared/errors'
import { IS_ELECTRON } from '../model/runtime'

const CURRENT = 'better-sqlite3'
/** It also serves a newer Node where the current one's binary, which needs glibc 2.34, does not load. */
const OLDER = 'better-sqlite3-node20'

function adviceFor(failures: string[]): string {
  const isSystemOld = failures.some((failure) => /GLIBC(XX)?_[\d.]+' not found/.test(failure))
  if (isSystemOld && IS_ELECTRON)
    return 'the desktop app needs glibc 2.34 or newer. On this system, install Stepwatch with npm'
  if (isSystemOld)
    return (
      "SQLite's binary needs glibc 2.34 or newer. To compile one for this system, install Stepwatch " +
      'again with npm_config_build_from_source=true, g++ 10 or newer, and install scripts allowed'
    )
  return (
    `SQLite was not built for Node ${process.versions.node} (${failures[0]?.split('\n')[0]}). ` +
    'Use Node 22.14 or newer, or install Stepwatch again with a C++ compiler at hand and install scripts allowed'
  )
}

export function firstThatLoads(builds: (() => typeof Sqlite)[]): typeof Sqlite {
  const failures: string[] = []
  for (const load of builds) {
    try {
      const Build = load()
      // npm says nothing when an optional package fails to build, and a binary loads on first use.
      new Build(':memory:').close()
      return Build
    } catch (error) {
      failures.push(messageOf(error))
    }
  }
  throw new Error(adviceFor(failures))
}

let chosen: typeof Sqlite | undefined

export function loadSqlite(): typeof Sqlite {
  // The current one needs Node-API 10, and crashes an older Node as it loads.
  const isNodeOld = Number(process.versions.napi) < 10
  const names = IS_ELECTRON ? [CURRENT] : isNodeOld ? [OLDER] : [CURRENT, OLDER]
  return (chosen ??= firstThatLoads(names.map((name) => () => require(name))))
}
