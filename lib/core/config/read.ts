import type { CosmiconfigResult, Loader, PublicExplorer } from 'cosmiconfig'
// @ts-expect-error It ships no type for this class, so package.json pins its version.
import { Explorer } from 'cosmiconfig/dist/Explorer.js'
import type { UserConfig } from '../../../hooks/config.ts'
import { configSchema } from '../../../hooks/config-schema.ts'
import { hintOf, messageOf, UserError } from '../errors.ts'
import { statOf } from '../files/paths.ts'
import { violations } from '../schema/violations.ts'
import { readTextFile } from '../text/decode.ts'
import { withUnixLineEnds } from '../text/text.ts'
import type { ConfigFile, OwnModules } from './load.ts'
import { CONFIG_FILES } from './locate.ts'
import { importModule } from './modules.ts'
import { loadPlugins } from './plugins.ts'

// cosmiconfig hands its loaders UTF-8, which is not what every editor saves.
const readText = (file: string) => withUnixLineEnds(readTextFile(file))

/** Names the file in whatever a loader throws. */
const loader =
  (load: (file: string) => Promise<unknown>): Loader =>
  async (file: string) => {
    try {
      return (await load(file)) ?? {}
    } catch (error) {
      const message = messageOf(error)
      throw new UserError('config.unreadable', message.startsWith(`${file} `) ? message : `${file}: ${message}`, {
        hint: hintOf(error, 'Fix the file, or name another with --config.'),
        cause: error,
      })
    }
  }

function loaders(modules: OwnModules): Record<string, Loader> {
  const readJson = async (file: string) => (await import('../text/json.ts')).parseJson(readText(file))
  const readYaml = async (file: string) => (await import('../text/yaml.ts')).parseYaml(readText(file))
  const code = loader(async (file) => {
    const exported = await importModule(file, file, modules)
    if (exported.default !== undefined) return exported.default
    throw new UserError('config.unreadable', 'it has no default export', {
      hint: 'End the file with `export default defineConfig({ … })`.',
    })
  })
  const yaml = loader(readYaml)
  const either = loader((file) => (/^\s*(\{|\/[/*])/.test(readText(file)) ? readJson(file) : readYaml(file)))
  const byKind = { '.ts': code, '.mts': code, '.js': code, '.mjs': code, '.cjs': code }
  return { ...byKind, '.json': loader(readJson), '.yaml': yaml, '.yml': yaml, noExt: either, default: either }
}

/**
 * Not `cosmiconfig()`, which first looks for settings of its own in the process's folder. It would run a stranger's
 * `.config/config.js` there, and fail on a package.json with a byte order mark. No option turns that off.
 */
const createExplorer = (modules: OwnModules): PublicExplorer =>
  new Explorer({
    moduleName: 'skill',
    searchPlaces: CONFIG_FILES,
    searchStrategy: 'none',
    ignoreEmptySearchPlaces: false,
    loaders: loaders(modules),
    transform: (result: CosmiconfigResult) => result,
    cache: false,
    metaConfigFilePath: null,
    mergeImportArrays: true,
    mergeSearchPlaces: false,
  })

async function explore(place: { file: string } | { dir: string }, modules: OwnModules) {
  try {
    const explorer = createExplorer(modules)
    return await ('file' in place ? explorer.load(place.file) : explorer.search(place.dir))
  } catch (error) {
    if (error instanceof UserError) throw error
    throw new UserError('config.unreadable', `The config could not be read: ${messageOf(error)}`, {
      hint: 'Fix the file. A config is TypeScript, JavaScript, JSON or YAML.',
      cause: error,
    })
  }
}

/** A key with nothing under it, as YAML allows, is a key left out. */
function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  return Object.fromEntries(Object.entries(value).filter(([, inner]) => inner !== null))
}

/** Reads and checks one config file, or the one in a folder, and loads its plugins. */
export async function readConfig(
  place: { file: string } | { dir: string },
  modules: OwnModules,
): Promise<ConfigFile | undefined> {
  if ('file' in place && !statOf(place.file)?.isFile()) {
    throw new UserError('config.missing', `There is no config file at ${place.file}`, {
      hint: 'Check the path given to --config.',
    })
  }
  const found = await explore(place, modules)
  if (!found) return undefined
  const file = found.filepath
  const value = withoutNulls(found.config ?? {})
  const faults = violations(configSchema, value)
  if (faults.length > 0) {
    throw new UserError('config.invalid', `${file}: ${faults.map((fault) => fault.message).join('; ')}`, {
      hint: [...new Set(faults.map((fault) => fault.hint))].join(' '),
    })
  }
  const settings = value as UserConfig
  return { file, settings, plugins: await loadPlugins(settings.plugins ?? [], file, modules) }
}
