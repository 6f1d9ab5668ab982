import type { FromSchema } from 'json-schema-to-ts'
import type { configSchema } from './config-schema.ts'
import type { Plugin } from './plugin.ts'

type Settings = Omit<FromSchema<typeof configSchema>, '$schema' | 'plugins'>
type Section<Key extends keyof Settings> = NonNullable<Settings[Key]>

/** These have no default in the config: it depends on the command. */
type RunSetting =
  'workspace' | 'load' | 'cleanRoom' | 'maxTurns' | 'maxRunCost' | 'graderAgent' | 'personaAgent' | 'reuseDays'

/** A plugin, a module that exports one, or a module and the options for its factory. Falsy entries are skipped. */
export type PluginEntry = Plugin | string | [module: string, options: unknown] | false | null | undefined

/** A config file as it is written. */
export type UserConfig = Settings & { plugins?: PluginEntry[] }

/** The config in force: defaults filled in, paths absolute, plugins loaded. */
export interface Config {
  plugins: Plugin[]
  disable: string[]
  agent?: string
  agents?: Section<'agents'>
  claude: Section<'claude'> & { bin: string }
  skills: Section<'skills'> & Required<Omit<Section<'skills'>, 'collectionDirs'>>
  evals: Section<'evals'> & Required<Omit<Section<'evals'>, RunSetting>>
  sandbox?: Section<'sandbox'>
  queue?: Section<'queue'>
  chains: Section<'chains'> & Required<Omit<Section<'chains'>, 'allowCommands'>>
  pages: Section<'pages'> & { skillsDir: string }
  scopes: Required<Section<'scopes'>>
}

export const defineConfig = (config: UserConfig): UserConfig => config
