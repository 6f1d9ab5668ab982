import { join } from 'node:path'
import { codeOf } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { parseYaml } from '../../core/text/yaml.ts'

export const OPENAI_FILE = 'agents/openai.yaml'

/** `policy.allow_implicit_invocation` from Codex's side file, or the error that reading it gave. */
export function readImplicitInvocation(dir: string): unknown {
  try {
    const settings = mappingOf(parseYaml(readTextFile(join(dir, OPENAI_FILE))))
    return mappingOf(settings.policy).allow_implicit_invocation ?? true
  } catch (error) {
    return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? true : error
  }
}
