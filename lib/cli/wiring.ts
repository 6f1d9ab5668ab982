import { dirname } from 'node:path'
import { claude } from '../../plugins/agents/claude/descriptor.ts'
import { BUILT_INS } from '../../plugins/built-ins.ts'
import { createBus } from '../core/bus/bus.ts'
import { defaultConfig, type LoadedConfig, loadConfig, type OwnModules } from '../core/config/load.ts'
import { checkOwner } from '../core/config/owner.ts'
import { type Context, createContext } from '../core/context.ts'
import { describeError, UserError } from '../core/errors.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import { didYouMean } from '../core/text/suggest.ts'

/** What is known of a command before its config is. */
export interface Invocation
  extends Pick<Context, 'script' | 'command' | 'cwd' | 'signal' | 'log' | 'repeat' | 'configFlag'> {
  launcher(): string
  /** The value of `--root`. */
  rootFlag?: string
  survivesBadConfig?: boolean
}

const ownModules: OwnModules = async () => ({
  skillwright: await import('../../hooks/index.ts'),
  'skillwright/plugins': await import('../../plugins/index.ts'),
})

function enabledBuiltIns({ config, configFile }: LoadedConfig) {
  const names = BUILT_INS.map((plugin) => plugin.name)
  const unknown = config.disable.find((name) => !names.includes(name))
  if (unknown === undefined) return BUILT_INS.filter((plugin) => !config.disable.includes(plugin.name))
  throw new UserError('config.invalid', `${configFile}: "disable" names "${unknown}", which is no built-in plugin`, {
    hint: didYouMean(unknown, names),
  })
}

async function wire(invocation: Invocation, loaded: LoadedConfig): Promise<Context> {
  const { launcher, survivesBadConfig: _, rootFlag: __, ...known } = invocation
  const bus = await createBus(loaded.config.plugins, enabledBuiltIns(loaded))
  const others = new Map<string | undefined, Promise<Context>>()
  const reopen = async (file: string | undefined, repo: string) => {
    if (file === undefined) return wire(invocation, defaultConfig(known.cwd))
    await checkOwner(file, repo)
    return wire(invocation, await loadOwn(file))
  }
  const underConfig = async (file: string | undefined, repo: string) => {
    const gone = file !== undefined && !statOf(file)
    if (known.configFlag !== undefined || file === loaded.configFile || gone) return ctx
    if (!others.has(file)) others.set(file, reopen(file, repo))
    return others.get(file) as Promise<Context>
  }
  const ctx: Context = createContext({ ...known, ...loaded, bus, agent: claude, underConfig }, launcher)
  return ctx
}

/** Loads a config as a command started beside it would. */
const loadOwn = (file: string) => loadConfig(dirname(file), file, ownModules)

/** Finds the config, loads its plugins and builds the bus. */
export async function openContext(invocation: Invocation): Promise<Context> {
  const root = invocation.rootFlag && expandPath(invocation.rootFlag, invocation.cwd)
  if (root && !statOf(root)?.isDirectory())
    throw new UserError('root.missing', `There is no folder at ${root}`, { hint: 'Check --root.' })
  if (invocation.configFlag === false) return wire(invocation, defaultConfig(invocation.cwd, root))
  try {
    return await wire(invocation, await loadConfig(invocation.cwd, invocation.configFlag, ownModules, root))
  } catch (error) {
    if (!invocation.survivesBadConfig) throw error
    return Object.assign(await wire(invocation, defaultConfig(invocation.cwd, root)), {
      configProblem: describeError(error),
    })
  }
}
