// Installs the other agents' CLIs, unless they are there at the pinned versions.

import { execFileSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { installPackages } from '../support/install.ts'
import { COPILOT_UNPACKED, OTHER_CLIS } from '../support/sandbox.ts'

const HERE = fileURLToPath(new URL('.', import.meta.url))

await installPackages(HERE, 'Codex, Gemini CLI, OpenCode and Copilot CLI', () => {
  // Its install script picks the build for this processor.
  execFileSync('npm', ['rebuild', 'opencode-ai', '--prefix', HERE], { cwd: HERE, stdio: 'inherit' })
  // Copilot CLI unpacks itself on its first start. Once here is quicker than in each of the first tests.
  mkdirSync(COPILOT_UNPACKED)
  const env = { PATH: process.env.PATH, HOME: COPILOT_UNPACKED, COPILOT_PKG_CACHE_HOME: COPILOT_UNPACKED }
  execFileSync(join(OTHER_CLIS, 'copilot'), ['--help'], { env: { ...env, COPILOT_OFFLINE: 'true' }, stdio: 'ignore' })
})
