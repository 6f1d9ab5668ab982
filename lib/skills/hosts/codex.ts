import { join } from 'node:path'
import { codeOf } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { parseYaml } from '../../core/text/yaml.ts'
import type { Check } from '../check/rules.ts'
import { descriptionOnly, type Host, inHome, projectRoots } from './host.ts'

const OPENAI_FILE = 'agents/openai.yaml'

/** `policy.allow_implicit_invocation` from Codex's side file, or the error that reading it gave. */
function readImplicitInvocation(dir: string): unknown {
  try {
    const settings = mappingOf(parseYaml(readTextFile(join(dir, OPENAI_FILE))))
    return mappingOf(settings.policy).allow_implicit_invocation ?? true
  } catch (error) {
    return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? true : error
  }
}

const check: Check = ({ dir }, report) => {
  const allowed = readImplicitInvocation(dir)
  if (typeof allowed === 'boolean') return
  const fault = allowed instanceof Error ? allowed.message : 'policy.allow_implicit_invocation must be true or false'
  report('host-value', `Codex cannot use this file: ${fault}`, 'Fix it, or remove it.', { file: OPENAI_FILE })
}

export const codex: Host = {
  title: 'Codex',
  keys: ['name', 'description', 'metadata'],
  errors: ['utf-16', 'not-utf-8', 'leading-blank', 'file-name', 'yaml-comment'],
  check,
  catalog: {
    roots: (where) => [
      ['managed', '/etc/codex/skills'],
      ['managed', inHome('.agents/skills')],
      ...projectRoots(where, '.agents/skills'),
    ],
    depth: 3,
    needs: ['name', 'description'],
    hides: ['opted-out'],
    isOptedOut: ({ dir }) => readImplicitInvocation(dir) === false,
    describe: descriptionOnly,
    unit: 'characters',
    budget: 8000,
  },
}
