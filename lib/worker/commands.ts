import { command } from '../core/command.ts'
import { queue, spending } from '../runs/flags.ts'

export const workerCommands = {
  worker: command({
    summary: 'Take runs from a queue and do them on this machine, until it is stopped',
    example: '--queue redis://localhost:6379 --concurrency 4',
    flags: {
      queue: { ...queue, required: true, help: 'The Redis to take runs from, such as redis://host:6379' },
      concurrency: { ...spending.concurrency, help: 'Keep this many runs going (default: 8)' },
      sandbox: { type: 'switch', help: 'Confine every run, whether or not its command asks for that' },
      name: { type: 'text', value: 'NAME', help: 'What reports call this worker (default: its host and process id)' },
    },
    run: async (input, ctx) => (await import('./worker.ts')).runWorker(input, ctx),
  }),
}
