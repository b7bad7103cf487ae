// Runs for the tests of charts, sweeps and reports.
const range = (count) => Array.from({ length: count }, (_, at) => at)

/** Layer 17 of its 40 explodes. Returns the folder. */
export function writeWideRun(stepwatch, name, scale = 1) {
  const rows = range(100).map((step) => {
    const norms = range(40).map((layer) => [
      `grad_norm/layers.${layer}`,
      1 + layer / 100 + (step % 3) / 50 + (layer === 17 ? step : 0),
    ])
    const loss = scale * (1 + 20 / (step + 10))
    return {
      step,
      loss,
      lr: step < 50 ? 0.01 : 0.001,
      ...(step % 10 === 0 && { val_loss: loss + 0.5 }),
      ...Object.fromEntries(norms),
    }
  })
  stepwatch.write(`${name}/metrics.jsonl`, rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
  return stepwatch.path(name)
}

/** Only `width` matters, and the seeds take more values than it. Returns the folder. */
export function writeSweep(stepwatch) {
  for (const act of ['gelu', 'relu'])
    for (const width of [32, 64])
      for (const seed of [0, 1, 2]) {
        const [name, best] = [`sweep/${act}-${width}-${seed}`, 64 / width + seed / 100]
        stepwatch.write(`${name}/config.json`, JSON.stringify({ seed, act, width }))
        stepwatch.write(
          `${name}/metrics.csv`,
          `step,val_loss,test_acc\n1,5,0.1\n2,${best},${width / 100}\n3,4,0.9\n`,
        )
      }
  return stepwatch.path('sweep')
}

/** The path of the file that the action downloads. */
export async function downloaded(page, stepwatch, action) {
  const [download] = await Promise.all([page.waitForEvent('download'), action()])
  const path = stepwatch.path(download.suggestedFilename())
  await download.saveAs(path)
  return path
}
