import { defineConfig } from 'skillwright'
import { replay, runLog } from 'skillwright/plugins'
export default defineConfig({ plugins: [replay(), runLog("runs.jsonl")] })
