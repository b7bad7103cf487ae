import { webhookServer } from '../../main/testing/webhook-server'

export const withWebhook = (test) =>
  test.extend({
    webhook: async ({}, use) => {
      const server = await webhookServer()
      await use(server)
      server.close()
    },
  })
