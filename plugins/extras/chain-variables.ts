import { definePlugin } from '../../hooks/index.ts'

/** Fills in `{{name}}` in a chain's text. One that names no variable stays, since it may be a template's own. */
export function chainVariables() {
  return definePlugin({
    name: 'chain-variables',
    apply(hooks) {
      hooks.chainContent.tap('chain-variables', (step) => ({
        ...step,
        content: step.content.replace(/\{\{ *([^{}\s]+) *\}\}/g, (whole, name: string) =>
          Object.hasOwn(step.variables, name) ? String(step.variables[name]) : whole,
        ),
      }))
    },
  })
}
