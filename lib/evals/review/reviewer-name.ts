import { excerpt, printable } from '../../core/text/text.ts'

/** A typed name as reports hold it. The page finds its reader's reviews by it. */
export const tidyName = (typed: string) => excerpt(printable(typed), 100).normalize()
