import { shape, text } from '../../../hooks/shapes.ts'
import { defineFormat } from '../../core/store/format.ts'

/** What `init` last wrote, by which it tells an edited file from an old one. */
export const installedSchema = {
  $id: 'installed.json',
  ...shape({ format_version: { const: 1 }, sha256: { type: 'object', additionalProperties: text } }),
} as const

export const installedFormat = defineFormat(installedSchema)
