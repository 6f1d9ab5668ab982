import { createBrowserRouter } from 'react-router-dom'
import { EditCampaign } from './edit-campaign'
import { Home } from './home'
import { Invite } from './invite'

export const router = createBrowserRouter([
  { path: '/', element: <Home /> },
  { path: '/campaigns/:id/edit', element: <EditCampaign /> },
  { path: '/team', element: <Invite /> },
])
