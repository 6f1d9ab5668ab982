import { mappingOf } from '../../../core/mapping.ts'
import type { SuiteOptions } from '../formats.ts'
import type { Draft } from '../scenario.ts'
import { readYamlFile } from './field.ts'

function reasonFor(top: Record<string, unknown>): string {
  if (Object.keys(top).length === 0) return 'it is empty, or has no keys at its top'
  if ('should_trigger_prompts' in top) return 'it only tests whether the skill triggers, which `trigger` measures'
  if ('inputs' in top || 'input' in top) return 'it looks like one case of a suite. Name the eval.yaml that lists it'
  return 'it is in no format that eval reads. Vally has "stimuli", waza "tasks", and skill-up "cases" with "files"'
}

/** Names a YAML file that looks like a suite and that no format has claimed. One that is not valid YAML is refused. */
export function nameUnknownSuite(file: string, { skip }: SuiteOptions): Draft[] {
  skip(file, reasonFor(mappingOf(readYamlFile(file).value)))
  return []
}
