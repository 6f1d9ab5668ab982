// The program that a sandbox starts first.

import { runBridge } from '../../plugins/sandbox/bridge.ts'

void runBridge(process.argv.slice(2)).then((code) => process.exit(code))
