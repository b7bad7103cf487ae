// Reads what a run's schedule script has noted, whenever that has grown.
import type { Schedule } from '@shared/model'
import { parseEvents } from '../../formats/schedule/run-events'
import { readSmallFile, type Host } from '../../hosts/host'
import type { ScheduleState } from '../../model/run'

export class ScheduleFile {
  private text = ''

  constructor(
    private readonly host: Host,
    private readonly path: string,
  ) {}

  async read(schedule: Schedule): Promise<ScheduleState> {
    const size = (await this.host.stat(this.path))?.size ?? 0
    for (let offset; (offset = Buffer.byteLength(this.text)) < size;) {
      const more = (await readSmallFile(this.host, this.path, offset)) ?? ''
      if (!more.includes('\n')) break
      this.text += more.slice(0, more.lastIndexOf('\n') + 1)
    }
    return parseEvents(this.text, schedule)
  }
}
