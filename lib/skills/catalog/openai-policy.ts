import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'
import { decodeText } from '../../core/text.ts'
import { parseYaml } from '../../core/yaml.ts'

export const OPENAI_FILE = 'agents/openai.yaml'

/** `policy.allow_implicit_invocation` from Codex's side file, or the error that reading it gave. */
export function readImplicitInvocation(dir: string): unknown {
  try {
    const settings = mappingOf(parseYaml(decodeText(readFileSync(join(dir, OPENAI_FILE))).text))
    return mappingOf(settings.policy).allow_implicit_invocation ?? true
  } catch (error) {
    return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? true : error
  }
}
