// The scripts of action.yml. The build bundles them, so that nothing in the checked-out repository can shape them.

import { messageOf } from '../lib/core/errors.ts'
import { commentOnPullRequest } from './comment.ts'
import { runGate } from './gate.ts'
import { annotate } from './runner.ts'

const step = process.argv[2] === 'comment' ? commentOnPullRequest : runGate

step().catch((error: unknown) => {
  annotate('error', messageOf(error))
  process.exitCode = 2
})
