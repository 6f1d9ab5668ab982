/** The `type` of a scenario that is a `claude plugin eval` case. Its runs follow that tool's rules. */
export const PLUGIN_CASE = 'plugin-eval'
