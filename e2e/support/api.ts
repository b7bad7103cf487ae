/** Sends requests to a running `stepwatch serve`, as its page does. */
export function apiOf(url) {
  const { origin, searchParams } = new URL(url)
  const headers = { authorization: `Bearer ${searchParams.get('token')}` }
  return async (name, payload = {}) => {
    const body = JSON.stringify(payload)
    const response = await fetch(`${origin}/api/${name}`, { method: 'POST', headers, body })
    if (response.headers.get('content-type') === 'application/octet-stream')
      return new Uint8Array(await response.arrayBuffer())
    const outcome = await response.json()
    if (!outcome.ok) throw new Error(outcome.error)
    return outcome.reply
  }
}
