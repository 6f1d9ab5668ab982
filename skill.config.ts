import { defineConfig } from 'skillwright'
import { runLog } from 'skillwright/plugins'

// For trying the commands in this repository.
export default defineConfig({
  // How each command ended and what it cost, in .skillwright/runs.jsonl.
  plugins: [runLog()],
  // So that `catalog`, `show`, `run` and `eval` know the example by name.
  skills: { extraDirs: ['examples/skills'] },
  claude: { timeoutSeconds: 1800 },
})
