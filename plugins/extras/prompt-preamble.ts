import { definePlugin, type Purpose } from '../../hooks/index.ts'
import { checkOptions, isText, isTexts, optional } from './options.ts'

/** Puts a text before every prompt, or before those of some purposes. */
export function promptPreamble(options: string | { text: string; purposes?: Purpose[] }) {
  const settings = typeof options === 'string' ? { text: options } : options
  checkOptions(
    settings,
    { text: isText, purposes: optional(isTexts) },
    "promptPreamble({ text: '…', purposes: ['test'] })",
  )
  const { text, purposes } = settings
  return definePlugin({
    name: 'prompt-preamble',
    apply(hooks) {
      hooks.promptBuild.tap('prompt-preamble', (prompt) => {
        if (purposes && !purposes.includes(prompt.purpose)) return
        return { ...prompt, text: `${text}\n\n${prompt.text}` }
      })
    },
  })
}
