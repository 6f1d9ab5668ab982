// Finds a command's config, loads its plugins, and builds the bus and the context.

import { dirname } from 'node:path'
import type { Plugin } from '../../hooks/plugin.ts'
import { createBus } from './bus/bus.ts'
import { defaultConfig, type LoadedConfig, loadConfig, type OwnModules } from './config/load.ts'
import { checkOwner } from './config/owner.ts'
import { type Context, createContext } from './context.ts'
import { describeError, UserError } from './errors.ts'
import { expandPath, statOf } from './files/paths.ts'
import { remember } from './lookups.ts'
import { didYouMean } from './text/suggest.ts'

/** The plugins and modules that ship with skillwright. They are handed in, because they import the core. */
export interface Shipped {
  builtIns: Plugin[]
  agent: Context['agent']
  ownModules: OwnModules
}

/** What is known of a command before its config is. */
export interface Invocation {
  known: Pick<Context, 'script' | 'command' | 'cwd' | 'signal' | 'log' | 'repeat' | 'configFlag' | 'jsonFlag'>
  shipped: Shipped
  launcher(): string
  /** The value of `--root`. */
  rootFlag?: string
  survivesBadConfig?: boolean
}

function enabledBuiltIns({ config, configFile }: LoadedConfig, { builtIns }: Shipped) {
  const names = builtIns.map((plugin) => plugin.name)
  const unknown = config.disable.find((name) => !names.includes(name))
  if (unknown === undefined) return builtIns.filter((plugin) => !config.disable.includes(plugin.name))
  throw new UserError('config.invalid', `${configFile}: "disable" names "${unknown}", which is no built-in plugin`, {
    hint: didYouMean(unknown, names),
  })
}

async function contextFor(invocation: Invocation, loaded: LoadedConfig): Promise<Context> {
  const { known, shipped, launcher } = invocation
  const bus = await createBus(loaded.config.plugins, enabledBuiltIns(loaded, shipped))
  const others = new Map<string | undefined, Promise<Context>>()
  const reopen = async (file: string | undefined, repo: string) => {
    if (file === undefined) return contextFor(invocation, defaultConfig(known.cwd))
    await checkOwner(file, repo)
    // As a command started beside that config would load it.
    return contextFor(invocation, await loadConfig(dirname(file), file, shipped.ownModules))
  }
  const underConfig = async (file: string | undefined, repo: string) => {
    const gone = file !== undefined && !statOf(file)
    if (known.configFlag !== undefined || file === loaded.configFile || gone) return ctx
    return remember(others, file, () => reopen(file, repo))
  }
  const { agent } = shipped
  const ctx: Context = createContext({ ...known, ...loaded, agent, defaultAgent: agent, bus, underConfig }, launcher)
  return ctx
}

export async function openContext(invocation: Invocation): Promise<Context> {
  const { cwd, configFlag } = invocation.known
  const root = invocation.rootFlag && expandPath(invocation.rootFlag, cwd)
  if (root && !statOf(root)?.isDirectory())
    throw new UserError('root.missing', `There is no folder at ${root}`, { hint: 'Check --root.' })
  if (configFlag === false) return contextFor(invocation, defaultConfig(cwd, root))
  try {
    return await contextFor(invocation, await loadConfig(cwd, configFlag, invocation.shipped.ownModules, root))
  } catch (error) {
    if (!invocation.survivesBadConfig) throw error
    const ctx = await contextFor(invocation, defaultConfig(cwd, root))
    ctx.configProblem = describeError(error)
    return ctx
  }
}
