import type { Jobs } from '../../catalog/jobs'
import { schedulerType } from '../registry'
import type { SchedulerContext } from '../source-type'
import { JobBoard } from './job-board'

/** The schedulers that this process talks to, by name. Their code is loaded on first use. */
export class JobBoards {
  private readonly boards = new Map<string, Promise<JobBoard>>()

  constructor(
    private readonly jobs: Jobs,
    private readonly context: SchedulerContext,
    private readonly onChange: () => void,
  ) {}

  get(name: string): Promise<JobBoard> {
    let board = this.boards.get(name)
    if (!board) {
      board = schedulerType(name)
        .openScheduler(name, this.context)
        .then((scheduler) => new JobBoard(name, scheduler, this.jobs, this.onChange))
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
}
