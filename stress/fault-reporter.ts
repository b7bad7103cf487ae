/** Adds up the faults that the cases say they have injected. */
export default class FaultReporter {
  private readonly counts = {}

  onTestEnd({ annotations }) {
    for (const { description } of annotations.filter(({ type }) => type === 'faults'))
      for (const [kind, count] of Object.entries(JSON.parse(description)))
        this.counts[kind] = (this.counts[kind] ?? 0) + count
  }

  onEnd() {
    const kinds = Object.entries(this.counts).map(([kind, count]) => `${count} ${kind}`)
    if (kinds.length > 0) console.log(`Mixed faults: ${kinds.join(', ')}.`)
  }
}
