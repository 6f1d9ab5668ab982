import { z } from 'zod'

export const CHANNELS = [
  { value: 'email', label: 'Email' },
  { value: 'sms', label: 'Text message' },
]

export const campaignSchema = z.object({
  title: z.string().min(3).max(60),
  channel: z.enum(['email', 'sms']),
  subject: z.string().max(120).optional(),
  budget: z.coerce.number().min(10).max(5000),
})
