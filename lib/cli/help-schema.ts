import { shape, text } from '../../hooks/shapes.ts'
import { outputSchema } from '../core/schema/output-schema.ts'

const help = shape({ help: text })
const version = shape({ version: text })

export const writerHelp = outputSchema('skill-writer', 'help', help)
export const writerVersion = outputSchema('skill-writer', 'version', version)
export const loaderHelp = outputSchema('chain-loader', 'help', help)
export const loaderVersion = outputSchema('chain-loader', 'version', version)
export const pagesHelp = outputSchema('skillgendev', 'help', help)
export const pagesVersion = outputSchema('skillgendev', 'version', version)
