import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

export const SECRET = 'T0secret4path'

/** Answers with `statuses` in turn, and then with 200. A null status never answers. */
export async function webhookServer(statuses = []) {
  const requests = []
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) })
    const [status = 200] = statuses.splice(0, 1)
    if (status !== null) response.writeHead(status).end(`You asked for ${request.url}`)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${server.address().port}`
  return {
    origin,
    url: `${origin}/${SECRET}`,
    requests,
    titles: () => requests.map(({ body }) => JSON.parse(body).title),
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
}
