import { type EvalResults, resultsSchema } from '../../../hooks/results-schema.ts'
import { defineFormat } from '../../core/store/format.ts'

/** A JSON report, as the trend reads it back. */
export const reportFormat = defineFormat<typeof resultsSchema, EvalResults>(resultsSchema)
