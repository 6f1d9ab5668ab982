import { definePlugin } from '../../hooks/index.ts'
import { checkOptions, isText } from './options.ts'

/** Makes our own commands in `run` and `then` start with a prefix, such as `npx`. Other programs are left alone. */
export function commandPrefix(options: string | { prefix: string }) {
  const settings = typeof options === 'string' ? { prefix: options } : options
  checkOptions(settings, { prefix: isText }, "commandPrefix('npx')")
  return definePlugin({
    name: 'command-prefix',
    apply(hooks) {
      hooks.nextEmit.tap('command-prefix', (next, { launcher, script }) => {
        const rewrite = (line: string) =>
          line.startsWith(`${launcher} `) ? `${settings.prefix.trim()} ${script}${line.slice(launcher.length)}` : line
        return { ...next, run: rewrite(next.run), then: rewrite(next.then) }
      })
    },
  })
}
