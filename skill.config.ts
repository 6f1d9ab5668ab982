import { defineConfig } from 'skillwright'
import { runLog, worktreeSetup } from 'skillwright/plugins'

// For testing skills on this repository.
export default defineConfig({
  plugins: [
    // A new worktree has no node_modules, and the agent may want to run the tests.
    worktreeSetup({ run: 'if [ -f package-lock.json ]; then npm ci; fi' }),
    // What each run cost, in .skillwright/runs.jsonl.
    runLog(),
  ],
  claude: { timeoutSeconds: 1800 },
})
