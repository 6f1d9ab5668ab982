import { shape, text } from '../../hooks/shapes.ts'
import { outputSchema } from '../core/output-schema.ts'

export const helpOutput = outputSchema('skill-writer', 'help', shape({ help: text }))
export const versionOutput = outputSchema('skill-writer', 'version', shape({ version: text }))
