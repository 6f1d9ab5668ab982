import type { FromSchema } from 'json-schema-to-ts'
import { count, shape, text } from '../../hooks/shapes.ts'
import { outputSchema } from '../core/schema/output-schema.ts'

const worker = shape({ name: text, runs: { ...count, description: 'How many it finished.' } })

export type WorkerFields = FromSchema<typeof worker>

export const workerOutput = outputSchema('skill-writer', 'worker', worker)
