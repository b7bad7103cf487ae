import { HUB } from '@shared/jobs'
import type { Jobs } from '../../catalog/jobs'
import type { Hosts } from '../../hosts/hosts'
import type { Home } from '../../hosts/local/home'
import { JobBoard } from './job-board'
import type { Scheduler } from './scheduler'

/** The schedulers that this process talks to, by name. Their code is loaded on first use. */
export class JobBoards {
  private readonly boards = new Map<string, Promise<JobBoard>>()

  constructor(
    private readonly jobs: Jobs,
    private readonly hosts: Hosts,
    private readonly home: Home,
    private readonly onChange: () => void,
    private readonly keepsFollowing: () => boolean,
  ) {}

  get(name: string): Promise<JobBoard> {
    let board = this.boards.get(name)
    if (!board) {
      board = this.open(name).then(
        (scheduler) => new JobBoard(name, scheduler, this.jobs, this.onChange),
      )
      this.boards.set(name, board)
    }
    return board
  }

  close(): void {
    for (const board of this.boards.values())
      board.then(
        ({ scheduler }) => scheduler.close(),
        () => {},
      )
  }

  private async open(name: string): Promise<Scheduler> {
    if (name === HUB)
      return new (await import('../huggingface/hub-scheduler')).HubScheduler(this.home)
    // A host that is saved anew gets another connection, so it is looked up each time.
    return new (await import('../slurm/slurm-scheduler')).SlurmScheduler(
      () => this.hosts.get(name),
      this.keepsFollowing,
    )
  }
}
