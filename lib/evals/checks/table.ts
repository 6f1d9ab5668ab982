import { budget } from './budget.ts'
import { chainPath } from './chain-path.ts'
import { all, any, not } from './combined.ts'
import { command } from './command.ts'
import { contains } from './contains.ts'
import type { CheckType } from './define.ts'
import { diff } from './diff.ts'
import { fileContains } from './file-contains.ts'
import { fileExists } from './file-exists.ts'
import { jsonSchema } from './json.ts'
import { regex } from './regex.ts'
import { skillLoaded } from './skill-loaded.ts'
import { toolOrder } from './tool-order.ts'
import { toolUsed } from './tool-used.ts'

const TABLE = {
  regex,
  contains,
  json_schema: jsonSchema,
  file_exists: fileExists,
  file_contains: fileContains,
  diff,
  command,
  tool_used: toolUsed,
  tool_order: toolOrder,
  skill_loaded: skillLoaded,
  chain_path: chainPath,
  budget,
  all,
  any,
  not,
}

export type CheckName = keyof typeof TABLE

/** A check must have been held to its type's schema before it is given to any of that type's functions. */
export const CHECKS = TABLE as Record<CheckName, CheckType<object>>
