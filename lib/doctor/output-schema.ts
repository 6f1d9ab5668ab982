import type { FromSchema } from 'json-schema-to-ts'
import { listOf, shape, text } from '../../hooks/shapes.ts'
import { outputSchema } from '../core/schema/output-schema.ts'

const doctor = shape({
  checks: listOf(shape({ name: text, status: { enum: ['ok', 'warning', 'error'] }, message: text, hint: text })),
})

export type DoctorFields = FromSchema<typeof doctor>

export const doctorOutput = outputSchema('skill-writer', 'doctor', doctor)
export const pagesDoctorOutput = outputSchema('skillgendev', 'doctor', doctor)
