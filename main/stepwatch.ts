#!/usr/bin/env node
// The `stepwatch` command.
import { runCli } from './cli/program'

void runCli(process.argv.slice(2), {
  openApp: async () => (await import('./desktop/open-app')).openApp(),
  serve: async (options) => (await import('./web/serve')).serve(options),
  serveAgent: async (options) => (await import('./mcp/server')).serveAgent(options),
}).then((status) => (process.exitCode = status))
