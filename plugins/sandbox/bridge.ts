// Runs inside a sandbox: bridge FOLDER PROGRAM [ARGUMENT…]. It joins a loopback port to each of the gate's sockets in
// the folder, then runs the program and gives its exit code.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { constants } from 'node:os'
import { join } from 'node:path'
import { pipeline } from 'node:stream'

export async function runBridge([dir = '', bin = '', ...args]: string[]): Promise<number> {
  // An interrupt is for the program, which then reports what it has cost.
  process.on('SIGINT', () => {})
  for (const port of readdirSync(dir)) {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      pipeline(client, connect({ path: join(dir, port), allowHalfOpen: true }), client, () => {})
    })
    await once(server.listen(Number(port), '127.0.0.1'), 'listening')
  }
  const [code, signal] = await once(spawn(bin, args, { stdio: 'inherit' }), 'exit')
  return code ?? 128 + constants.signals[signal as NodeJS.Signals]
}
