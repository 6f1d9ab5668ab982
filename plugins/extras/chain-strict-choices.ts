import { definePlugin } from '../../hooks/index.ts'

/** Refuses a choice that matches none of a decision's, where the chain would take its default. */
export function chainStrictChoices() {
  return definePlugin({
    name: 'chain-strict-choices',
    apply(hooks) {
      hooks.chainDone.tap('chain-strict-choices', ({ type, choice }) => {
        if (type !== 'decision' || choice !== undefined) return undefined
        return { refuse: 'That is none of the choices. Give the number of one that is listed.' }
      })
    },
  })
}
