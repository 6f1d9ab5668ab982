import { dirname } from 'node:path'
import type { Config, UserConfig } from '../../../hooks/config.ts'
import type { Plugin } from '../../../hooks/plugin.ts'
import { expandPath } from '../paths.ts'
import { configFolders, findRoot } from './locate.ts'

/** What `import … from 'skillwright'` gives inside a config, so that it needs no local install. */
export type OwnModules = () => Promise<Record<string, unknown>>

export interface ConfigFile {
  file: string
  settings: UserConfig
  plugins: Plugin[]
}

export interface LoadedConfig {
  config: Config
  configFile?: string
  root: string
}

/** The config in force for these settings, whose paths are relative to `base`. */
export function resolveConfig({ disable = [], claude, scopes }: UserConfig, plugins: Plugin[], base: string): Config {
  const bin = claude?.bin ?? 'claude'
  return {
    plugins,
    disable,
    claude: { ...claude, bin: bin.includes('/') ? expandPath(bin, base) : bin },
    scopes: { dir: expandPath(scopes?.dir ?? '~/local/tmp/claude/skill-writer', base) },
  }
}

export function defaultConfig(cwd: string): LoadedConfig {
  const root = findRoot(cwd, undefined)
  return { config: resolveConfig({}, [], root), root }
}

/** Loads `file` or, without one, the nearest config from `cwd` upward. */
export async function loadConfig(cwd: string, file: string | undefined, modules: OwnModules): Promise<LoadedConfig> {
  const read = async (place: { file: string } | { dir: string }) =>
    (await import('./read.ts')).readConfig(place, modules)
  const loaded = (found: ConfigFile, foundIn?: string) => ({
    config: resolveConfig(found.settings, found.plugins, dirname(found.file)),
    configFile: found.file,
    root: findRoot(cwd, foundIn),
  })
  const given = file === undefined ? undefined : await read({ file: expandPath(file, cwd) })
  if (given) return loaded(given, configFolders(cwd).next().value)
  for (const dir of configFolders(cwd)) {
    const found = await read({ dir })
    if (found) return loaded(found, dir)
  }
  return defaultConfig(cwd)
}
