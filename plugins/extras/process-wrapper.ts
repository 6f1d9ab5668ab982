import { definePlugin, type ProcessPurpose } from '../../hooks/index.ts'
import { checkOptions, isTexts, optional } from './options.ts'

/** Starts agents, checks and set-up commands through another program, such as `nice`. */
export function processWrapper(options: { command: string[]; purposes?: ProcessPurpose[] }) {
  const isCommand = (words: unknown) => isTexts(words) && String(words) !== ''
  checkOptions(
    options,
    { command: isCommand, purposes: optional(isTexts) },
    "processWrapper({ command: ['nice', '-n', '10'], purposes: ['agent'] })",
  )
  const { command, purposes = ['agent', 'check', 'setup'] } = options
  const [bin = '', ...args] = command
  return definePlugin({
    name: 'process-wrapper',
    apply(hooks) {
      hooks.processPrepare.tap('process-wrapper', (request) => {
        if (!purposes.includes(request.purpose)) return
        return { ...request, bin, args: [...args, request.bin, ...request.args] }
      })
    },
  })
}
