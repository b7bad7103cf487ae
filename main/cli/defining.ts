// What the definitions of commands share.
import { Option, type Command } from 'commander'
import { fact, filters } from './options'

/** Takes the exit status. */
export type Finish = (status: number) => void

export const RUN = 'an id, a unique prefix, a name, or "last"'
export const HOST = 'a saved host, an alias of your SSH config, or user@host'

export const subcommand = (parent: Command, name: string, description: string): Command =>
  parent.command(name).description(description).option('--json', 'print JSON')

export const factOption = (): Option =>
  new Option('--fact <key=value>', 'state a fact, such as params=124M; may be repeated').argParser(
    fact,
  )

export const projectOption = (): Option =>
  new Option('--project <name>', "its project (default: its repository's or its folder's name)")

export const whereOption = (): Option =>
  new Option(
    '--where <filter>',
    'the runs that "ls" lists with this filter; if repeated, all must hold',
  ).argParser(filters)
