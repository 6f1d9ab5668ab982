import { dirname } from 'node:path'
import type { Plugin } from '../../../hooks/plugin.ts'
import { codeOf, hintOf, messageOf, UserError } from '../errors.ts'
import { expandPath } from '../files/paths.ts'
import { didYouMean } from '../text/suggest.ts'
import type { OwnModules } from './load.ts'
import { importModule } from './modules.ts'

function isPlugin(value: unknown): value is Plugin {
  const { name, apply } = (value ?? {}) as Partial<Plugin>
  // A function has a `name` and an `apply` too.
  return typeof value === 'object' && typeof name === 'string' && name !== '' && typeof apply === 'function'
}

/** The plugin that `module` or `module#export` names: the export itself, or what it makes of the options. */
async function importPlugin(reference: string, options: unknown, file: string, modules: OwnModules): Promise<unknown> {
  const [, id = reference, key = 'default'] = /^(.+)#([\w$]+)$/.exec(reference) ?? []
  try {
    const exported = await importModule(/^[.~/]/.test(id) ? expandPath(id, dirname(file)) : id, file, modules)
    const value = exported[key]
    if (value !== undefined) return typeof value === 'function' ? await value(options) : value
    const known = Object.keys(exported).map((name) => `${id}#${name}`)
    throw new UserError('plugin.failed', `it has no export "${key}"`, { hint: didYouMean(reference, known) })
  } catch (error) {
    const missing = codeOf(error)?.endsWith('MODULE_NOT_FOUND')
    const remedy = missing
      ? 'Install it, or correct its path: one beside the config starts with ./'
      : 'Fix the plugin or its options.'
    const message = `${file}: plugin "${reference}" failed to load: ${messageOf(error).split('\nRequire stack')[0]}`
    throw new UserError('plugin.failed', message, { hint: hintOf(error, remedy), cause: error })
  }
}

function checkAgent({ name, agent }: Plugin, file: string): void {
  const lacking = (['id', 'name', 'skillsDir'] as const).find((key) => agent && typeof agent[key] !== 'string')
  if (lacking === undefined) return
  throw new UserError('plugin.invalid', `${file}: the agent of plugin "${name}" has no ${lacking}`, {
    hint: "Write at least agent: { id: 'mine', name: 'My agent', skillsDir: '.agents/skills' }.",
  })
}

/** The plugins that a config lists, in order. */
export async function loadPlugins(entries: unknown[], file: string, modules: OwnModules): Promise<Plugin[]> {
  const plugins: Plugin[] = []
  for (const [index, entry] of entries.entries()) {
    if (!entry) continue
    const [reference, options] = Array.isArray(entry) ? entry : [entry]
    const plugin = typeof reference === 'string' ? await importPlugin(reference, options, file, modules) : entry
    if (!isPlugin(plugin)) {
      const which = typeof reference === 'string' ? `"${reference}"` : `entry ${index + 1} of "plugins"`
      throw new UserError('plugin.invalid', `${file}: ${which} is not a plugin`, {
        hint:
          typeof plugin === 'function'
            ? `Call the function to get its plugin: ${plugin.name || 'factory'}(…).`
            : 'A plugin is an object with a name and an apply(hooks) function.',
      })
    }
    checkAgent(plugin, file)
    plugins.push(plugin)
  }
  return plugins
}
