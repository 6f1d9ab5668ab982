import { accessSync, constants } from 'node:fs'
import { dirname } from 'node:path'
import type { Config, UserConfig } from '../../../hooks/config.ts'
import type { Plugin } from '../../../hooks/plugin.ts'
import { expandPath } from '../files/paths.ts'
import { configCandidates, findRoot } from './locate.ts'
import { checkOwner } from './owner.ts'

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

export const DEFAULT_SESSIONS_DIR = '.skillwright/chains'

/** The config in force for these settings. Their paths are relative to `base`, and the default ones to `root`. */
export function resolveConfig(settings: UserConfig, plugins: Plugin[], base: string, root = base): Config {
  const { disable = [], agent, agents = {}, claude, scopes, skills, chains, pages, sandbox, evals = {} } = settings
  const { runners = 2, baselines = 1, threshold = 0.9, maxReplies = 10, consent = false } = evals
  const program = (name: string) => (name.includes('/') ? expandPath(name, base) : name)
  const path = (given: string | undefined, fallback: string) =>
    given ? expandPath(given, base) : expandPath(fallback, root)
  return {
    plugins,
    disable,
    agent,
    agents: Object.fromEntries(
      Object.entries(agents).map(([id, one]) => [id, { ...one, bin: one.bin && program(one.bin) }]),
    ),
    claude: { ...claude, bin: program(claude?.bin ?? 'claude') },
    scopes: { dir: path(scopes?.dir, '~/local/tmp/claude/skill-writer') },
    evals: {
      ...evals,
      dir: path(evals.dir, '~/.claude/skill-tests'),
      runners,
      baselines,
      threshold,
      maxReplies,
      consent,
    },
    sandbox: {
      ...sandbox,
      bin: program(sandbox?.bin ?? 'bwrap'),
      allowRead: sandbox?.allowRead?.map((dir) => expandPath(dir, base)) ?? [],
    },
    queue: settings.queue,
    chains: {
      sessionsDir: path(chains?.sessionsDir, DEFAULT_SESSIONS_DIR),
      allowDirs: chains?.allowDirs?.map((dir) => expandPath(dir, base)) ?? [],
      allowEnv: chains?.allowEnv ?? [],
      allowCommands: chains?.allowCommands ?? [],
    },
    pages: { ...pages, browser: pages?.browser && program(pages.browser), skillsDir: path(pages?.skillsDir, 'skills') },
    skills: {
      collectionDirs: skills?.collectionDirs?.map((dir) => expandPath(dir, base)) ?? [],
      extraDirs: skills?.extraDirs?.map((dir) => expandPath(dir, base)) ?? [],
      managedDir: path(skills?.managedDir, '~/.claude/skills'),
      projectDir: path(skills?.projectDir, '.claude/skills'),
      settings: skills?.settings ?? {},
      apiKeys: skills?.apiKeys ?? {},
      rules: skills?.rules ?? {},
      toolNames: skills?.toolNames ?? {},
    },
  }
}

/** `root` is the value of `--root`, which is the project's root whatever is around it. */
export function defaultConfig(cwd: string, root = findRoot(cwd, undefined)): LoadedConfig {
  return { config: resolveConfig({}, [], root), root }
}

/** Loads `file` or, without one, the nearest config from `givenRoot` or `cwd` upward. */
export async function loadConfig(
  cwd: string,
  file: string | undefined,
  modules: OwnModules,
  givenRoot?: string,
): Promise<LoadedConfig> {
  const read = async (place: { file: string } | { dir: string }) =>
    (await import('./read.ts')).readConfig(place, modules)
  const loaded = ({ file: configFile, settings, plugins }: ConfigFile, foundIn?: string) => {
    const root = givenRoot ?? findRoot(cwd, foundIn)
    return { config: resolveConfig(settings, plugins, dirname(configFile), root), configFile, root }
  }
  const given = file === undefined ? undefined : await read({ file: expandPath(file, cwd) })
  if (given) {
    const [nearest] = configCandidates(cwd)
    return loaded(given, nearest && dirname(nearest))
  }
  const start = givenRoot ?? cwd
  for (const candidate of configCandidates(start)) {
    await checkOwner(candidate, start)
    // cosmiconfig's search would pass over a file that it may not read, and say nothing.
    accessSync(candidate, constants.R_OK)
    const found = await read({ dir: dirname(candidate) })
    if (found) return loaded(found, dirname(candidate))
  }
  return defaultConfig(cwd, givenRoot)
}
