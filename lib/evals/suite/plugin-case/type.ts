/** The `type` of a scenario that is a `claude plugin eval` case. Its runs follow that tool's rules. */
export const PLUGIN_CASE = 'plugin-eval'

/** The note on a run of such a case that was cut off. It completes the words "The run". */
export const CUT_OFF = "reached its case's max_turns, and was graded on what it had done by then"
