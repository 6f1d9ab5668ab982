// Bundled on its own as dist/watchdog.cjs. The watchdog starts it with the tags of a command that was killed.

import { endProcessTree } from './tree.ts'

for (const tag of process.argv.slice(2)) void endProcessTree(tag)
