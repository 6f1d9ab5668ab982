// Bundled on its own as dist/watchdog.cjs. The watchdog starts it with the process trees of a command that was
// killed, each as TAG or TAG:PID.

import { endProcessTree } from './tree.ts'

for (const tree of process.argv.slice(2)) {
  const [tag = '', pid] = tree.split(':')
  void endProcessTree(tag, pid ? Number(pid) : undefined)
}
