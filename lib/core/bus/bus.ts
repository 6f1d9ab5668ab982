import { AsyncSeriesBailHook, AsyncSeriesHook, AsyncSeriesWaterfallHook, type FullTap } from 'tapable'
import { HOOK_KINDS, type HookName, type HookPayload, type HookResult } from '../../../hooks/inventory.ts'
import type { HookContext, Hooks, Plugin } from '../../../hooks/plugin.ts'
import { hintOf, messageOf, UserError } from '../errors.ts'
import { didYouMean } from '../text/suggest.ts'
import type { RawHandler } from './handler.ts'

/** Lets the caller of a hook see who is asked, and choose whose answer counts. */
export interface Routing {
  /** Called before each handler. `false` skips it. */
  ask?(plugin: string): boolean | undefined
  /** Called when a handler answers. `false` goes on to the next. */
  accept?(plugin: string): boolean
}

type Answer<Name extends HookName> = (typeof HOOK_KINDS)[Name] extends 'waterfall'
  ? HookResult<Name>
  : HookResult<Name> | undefined

export interface Bus {
  call<Name extends HookName>(
    name: Name,
    payload: HookPayload<Name>,
    ctx: HookContext,
    routing?: Routing,
  ): Promise<Answer<Name>>
  /** The plugins that tap a hook, in order. */
  listeners(name: HookName): string[]
  /** The user's plugins, and then the built-ins. */
  plugins: Plugin[]
  /** The loaded plugin of this name. */
  plugin(name: string): Plugin | undefined
}

type TapableHook = AsyncSeriesHook<[object, HookContext]>

const CLASSES = { bail: AsyncSeriesBailHook, waterfall: AsyncSeriesWaterfallHook, series: AsyncSeriesHook }

/** The first release refused these names to users' plugins. Any other built-in gives way to a plugin of its name. */
const RESERVED_NAMES = [
  'git-worktree',
  'claude-cli',
  'skill-rules',
  'chain-rules',
  'persona',
  'eval-checks',
  'model-grader',
  'eval-reports',
  'route-finders',
  'form-reader',
]

/** A `tapAsync` handler takes a callback. */
const promisifyHandler =
  (handler: (...args: unknown[]) => void): RawHandler =>
  (payload, ctx) =>
    new Promise((resolve, reject) => {
      handler(payload, ctx, (error: unknown, result: unknown) => (error ? reject(error) : resolve(result)))
    })

function checkNames(plugins: Plugin[]): void {
  const names = plugins.map((plugin) => plugin.name)
  const duplicate = names.find((name, index) => names.indexOf(name) !== index)
  if (duplicate === undefined) return
  throw new UserError('plugin.duplicate', `Two plugins are named "${duplicate}"`, {
    hint: 'List each plugin once, or rename one. To take the name of a built-in, put it in `disable`.',
  })
}

/** Turns a mistyped hook name into an error that says so. */
function withKnownNames(hooks: Record<string, TapableHook>): Hooks {
  const guarded = new Proxy(hooks, {
    get(target, name) {
      // `then` is read when the object passes through a promise.
      if (typeof name === 'symbol' || name === 'then' || name in target) return Reflect.get(target, name)
      throw new UserError('plugin.failed', `there is no hook "${name}"`, {
        hint: didYouMean(name, Object.keys(target)),
      })
    },
  })
  return guarded as unknown as Hooks
}

/** Applies the user's plugins as listed, then the built-ins. */
export async function createBus(userPlugins: Plugin[], builtIns: Plugin[]): Promise<Bus> {
  const givesWay = ({ name }: Plugin) => !RESERVED_NAMES.includes(name) && userPlugins.some((own) => own.name === name)
  const plugins = [...userPlugins, ...builtIns.filter((builtIn) => !givesWay(builtIn))]
  checkNames(plugins)
  const routings = new WeakMap<object, Routing>()
  const tapped: { hook: HookName; plugin: string }[] = []
  let applying: Plugin | undefined

  /** Wraps a handler, so that routing applies to it and a user's is checked. */
  function wrapTap(hook: HookName, tap: FullTap): FullTap {
    const plugin = applying?.name ?? tap.name
    // Built-ins are checked by the compiler, and their errors are already worded for the user.
    const trusted = applying !== undefined && builtIns.includes(applying)
    if (typeof tap.fn !== 'function') throw new Error(`${hook}.tap takes a name and then a function`)
    const handler = tap.type === 'async' ? promisifyHandler(tap.fn as () => void) : (tap.fn as RawHandler)
    tapped.push({ hook, plugin })
    const fn: RawHandler = async (payload, ctx) => {
      const routing = routings.get(payload)
      if (routing?.ask?.(plugin) === false) return undefined
      const result = trusted
        ? await handler(payload, ctx)
        : await (await import('./handler.ts')).callHandler(plugin, hook, handler, payload, ctx)
      if (result === undefined || result === false) return undefined
      return routing?.accept?.(plugin) === false ? undefined : result
    }
    // Without tapable's `stage` and `before`: there is one order.
    return { name: tap.name, type: 'promise', fn }
  }

  const hooks = {} as Record<HookName, TapableHook>
  for (const name of Object.keys(HOOK_KINDS) as HookName[]) {
    hooks[name] = new (CLASSES[HOOK_KINDS[name]] as typeof AsyncSeriesHook)(['payload', 'ctx'], name)
    hooks[name].intercept({ register: (tap) => wrapTap(name, tap) })
  }
  for (const plugin of plugins) {
    applying = plugin
    try {
      await plugin.apply(withKnownNames(hooks))
    } catch (error) {
      throw new UserError('plugin.failed', `Plugin "${plugin.name}" failed to load: ${messageOf(error)}`, {
        hint: hintOf(error, 'Fix the plugin, or take it out of the config.'),
        cause: error,
      })
    }
  }
  applying = undefined

  return {
    async call(name, payload, ctx, routing) {
      const own = routing ? { ...payload } : payload
      if (routing) routings.set(own, routing)
      return (await hooks[name].promise(own, ctx)) as never
    },
    listeners: (name) => tapped.filter(({ hook }) => hook === name).map(({ plugin }) => plugin),
    plugins,
    plugin: (name) => plugins.find((plugin) => plugin.name === name),
  }
}
