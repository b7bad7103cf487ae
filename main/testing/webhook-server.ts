import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

export const SECRET = 'T0secret4path'

/**
 * Answers with `statuses` in turn, and then with 200. A null status never answers. While `isDown` is
 * set, requests get status 503 and are only counted.
 */
export async function webhookServer(statuses = []) {
  const requests = []
  const server = createServer(async (request, response) => {
    if (webhook.isDown) {
      webhook.refused++
      return void response.writeHead(503).end()
    }
    requests.push({ url: request.url, headers: request.headers, body: await text(request) })
    const [status = 200] = statuses.splice(0, 1)
    if (status !== null) response.writeHead(status).end(`You asked for ${request.url}`)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${server.address().port}`
  const webhook = {
    isDown: false,
    refused: 0,
    origin,
    url: `${origin}/${SECRET}`,
    requests,
    titles: () => requests.map(({ body }) => JSON.parse(body).title),
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
  return webhook
}
