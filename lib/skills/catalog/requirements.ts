import type { Config } from '../../../hooks/config.ts'
import type { InstallStep, SkillFields } from '../../../hooks/skill.ts'
import { findProgram } from '../../core/files/paths.ts'
import { mappingOf, own } from '../../core/mapping.ts'
import { shellLine } from '../../core/process/quote.ts'
import { environment } from '../../core/surroundings.ts'

export interface Unmet {
  kind: 'os' | 'bins' | 'env' | 'config'
  reason: string
  /** The command that would meet it on this system. It is shown, never run. */
  install?: string
}

const SYSTEMS: Record<string, string> = { mac: 'darwin', macos: 'darwin', windows: 'win32' }

const INSTALLERS: Record<string, { command: string[]; field: 'formula' | 'package' | 'module' }> = {
  brew: { command: ['brew', 'install'], field: 'formula' },
  node: { command: ['npm', 'install', '-g'], field: 'package' },
  go: { command: ['go', 'install'], field: 'module' },
  uv: { command: ['uv', 'tool', 'install'], field: 'package' },
}

const runsHere = (systems: string[] = []) =>
  systems.length === 0 ||
  systems.some((name) => (SYSTEMS[name.toLowerCase()] ?? name.toLowerCase()) === process.platform)

/** The command for one of these programs: from a step that names it if there is one, by an installer that is here. */
function installCommand(steps: InstallStep[], programs: string[]): string | undefined {
  const usable = steps.filter((step) => runsHere(step.os) && Object.hasOwn(INSTALLERS, step.kind))
  const naming = usable.filter((step) => step.bins?.some((bin) => programs.includes(bin)))
  const commands = (naming.length > 0 ? naming : usable.filter((step) => !step.bins?.length)).flatMap((step) => {
    const installer = INSTALLERS[step.kind]
    const subject = installer && step[installer.field]
    return subject && !subject.startsWith('-') ? [[...installer.command, subject]] : []
  })
  const words = commands.find(([program = '']) => findProgram(program)) ?? commands[0]
  return words && shellLine(words)
}

/** The API key that the config holds for a skill's `primaryEnv`. */
export function storedKey(
  { skillKey, primaryEnv }: SkillFields,
  name: string,
  { skills }: Config,
): Record<string, string> {
  const key = skills.apiKeys[skillKey ?? name]
  return primaryEnv && typeof key === 'string' && key !== '' && !environment()[primaryEnv] ? { [primaryEnv]: key } : {}
}

function isSet(settings: Record<string, unknown>, path: string): boolean {
  const inside = (value: unknown, key: string) => own(mappingOf(value), key)
  return Boolean(own(settings, path) ?? path.split('.').reduce(inside, settings))
}

/** The prerequisites of a skill that this machine does not meet. */
export function unmetRequirements(fields: SkillFields, name: string, config: Config): Unmet[] {
  if (fields.always) return []
  const { bins, anyBins, env, config: paths, os } = fields.requires
  if (!runsHere(os)) return [{ kind: 'os', reason: `runs only on ${os.join(' or ')}` }]
  const stored = storedKey(fields, name, config)
  const unmet: Unmet[] = []
  for (const programs of [...bins.map((bin) => [bin]), anyBins]) {
    if (programs.length === 0 || programs.some((program) => findProgram(program))) continue
    const install = installCommand(fields.install, programs)
    unmet.push({ kind: 'bins', reason: `needs ${programs.join(' or ')} on PATH`, install })
  }
  for (const variable of env.filter((one) => !environment()[one] && !stored[one])) {
    const orKey = variable === fields.primaryEnv ? `, or skills.apiKeys.${fields.skillKey ?? name} in the config` : ''
    unmet.push({ kind: 'env', reason: `needs ${variable} in the environment${orKey}` })
  }
  for (const path of paths.filter((one) => !isSet(config.skills.settings, one)))
    unmet.push({ kind: 'config', reason: `needs skills.settings.${path} in the config` })
  return unmet
}

export const installCommands = (unmet: Unmet[]) => [...new Set(unmet.flatMap(({ install }) => install ?? []))]
