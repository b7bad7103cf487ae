/** Takes an export as a page does. */
export async function exported(workspace, runs, format, options = {}) {
  const { download } = await workspace.ask('exports.start', {
    runs: runs.map(({ id }) => id),
    format,
    ...options,
  })
  return readToEnd(workspace, download)
}

export function readToEnd(workspace, download) {
  const slices = []
  for (;;) {
    const { base64, isLast } = workspace.ask('exports.read', { download })
    slices.push(Buffer.from(base64, 'base64'))
    if (isLast) return Buffer.concat(slices)
  }
}

export const parseLines = (bytes) =>
  String(bytes)
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line))
