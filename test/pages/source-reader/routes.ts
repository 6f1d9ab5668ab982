import assert from 'node:assert/strict'
import { test } from 'node:test'
import { manifest, routesOf } from '../../support/apps.ts'

const JSX = 'export default function Page() { return <p>Hello</p> }'
const VUE = '<template><p>Hello</p></template>'
const HTML = '<html><body><p>Hello</p></body></html>'
const angular = (name) => `import { Component } from '@angular/core'
  @Component({ template: '<p>Hello</p>' }) export class ${name} {}`

/** Asserts that an app has just these routes. An entry that `files` lacks is made of `page`. */
async function assertRoutes(t, expected, page, files) {
  const entries = Object.fromEntries(Object.values(expected).map((entry) => [entry, page]))
  assert.deepEqual(await routesOf(t, { ...entries, ...files }), expected)
}

test('Next has routes from both its routers, and none from layouts, private folders or its API', (t) =>
  assertRoutes(
    t,
    {
      '/': 'app/page.tsx',
      '/orders/:id/edit': 'app/(shop)/orders/[id]/edit/page.tsx',
      '/docs/*': 'app/docs/[...slug]/page.tsx',
      '/team': 'pages/team/index.tsx',
      '/team/:member': 'pages/team/[member].tsx',
    },
    JSX,
    {
      'package.json': manifest('next'),
      'app/layout.tsx': JSX,
      'app/_parts/page.tsx': JSX,
      'pages/_app.tsx': JSX,
      'pages/api/ping.ts': 'export default () => {}',
    },
  ))

test("a Nuxt folder's index outranks the layout that has its address", (t) =>
  assertRoutes(t, { '/settings': 'app/pages/settings/index.vue', '/users/:id': 'app/pages/users/[id].vue' }, VUE, {
    'package.json': manifest('nuxt'),
    'app/pages/settings.vue': '<template><NuxtPage /></template>',
  }))

test("SvelteKit's groups and matchers stay out of its routes", (t) =>
  assertRoutes(
    t,
    {
      '/': 'src/routes/+page.svelte',
      '/items/:id': 'src/routes/(app)/items/[id=integer]/+page.svelte',
      '/:lang?/about': 'src/routes/[[lang]]/about/+page.svelte',
    },
    '<p>Hello</p>',
    { 'src/routes/+layout.svelte': '<slot />', 'src/app.html': '<html><body>%sveltekit.body%</body></html>' },
  ))

test("Astro's pages are routes, unless they start with an underscore", (t) =>
  assertRoutes(t, { '/': 'src/pages/index.astro', '/blog/:slug': 'src/pages/blog/[slug].astro' }, '<p>Hello</p>', {
    'src/pages/_draft.astro': '<p>Draft</p>',
  }))

test("Remix's dots are slashes, and its layouts are no pages", (t) =>
  assertRoutes(
    t,
    {
      '/': 'app/routes/_index.tsx',
      '/login': 'app/routes/_auth.login.tsx',
      '/notes': 'app/routes/notes._index.tsx',
      '/notes/:id/edit': 'app/routes/notes.$id_.edit/route.tsx',
    },
    JSX,
    { 'package.json': manifest('@remix-run/react'), 'app/routes/_auth.tsx': JSX, 'app/routes/notes.tsx': JSX },
  ))

test('TanStack Router has routes by file and in code', (t) =>
  assertRoutes(t, { '/posts/:id': 'src/post.tsx', '/admin/users': 'src/users.tsx' }, JSX, {
    'src/routes/_app/posts.$id.tsx': `import { createFileRoute } from '@tanstack/react-router'
      import Post from '../../post'
      export const Route = createFileRoute('/_app/posts/$id')({ component: Post })`,
    'src/router.tsx': `import { createRootRoute, createRoute } from '@tanstack/react-router'
      import Users from './users'
      const root = createRootRoute()
      const admin = createRoute({ getParentRoute: () => root, path: 'admin' })
      const users = createRoute({ getParentRoute: () => admin, path: 'users', component: Users })`,
  }))

test("React Router's table is followed through layouts, guards and lazy pages", (t) =>
  assertRoutes(t, { '/': 'src/home.tsx', '/team/new': 'src/new.tsx', '/team/:id': 'src/edit.tsx' }, JSX, {
    'src/guard.tsx': 'export const Guard = ({ children }) => children',
    'src/shell.tsx': JSX,
    'src/main.tsx': `import { lazy } from 'react'
      import { createBrowserRouter } from 'react-router-dom'
      import { Guard } from './guard'
      import Home from './home'
      import Shell from './shell'
      const New = lazy(() => import('./new'))
      createBrowserRouter([{ path: '/', element: <Shell />, children: [
        { index: true, element: <Home /> },
        { path: 'team', children: [
          { path: 'new', element: <Guard><New /></Guard> },
          { path: ':id', lazy: () => import('./edit') },
        ] },
      ] }])`,
  }))

test("React Router's elements go on from the route that mounts them", (t) =>
  assertRoutes(
    t,
    {
      '/admin/*': 'src/admin.jsx',
      '/admin/keys': 'src/keys.jsx',
      '/users': 'src/users/list.jsx',
      '/users/add': 'src/users/add.jsx',
      '/help': 'src/help.jsx',
    },
    JSX,
    {
      'src/app.jsx': `import Loadable from 'react-loadable'
        import { Route, Switch } from 'react-router-dom'
        import Admin from './admin'
        import { Users } from '@/users'
        const more = [{ path: '/help', component: Loadable({ loader: () => import('./help') }) }]
        export default ({ role }) => <Switch>
          <Route path="/admin/*" element={<Admin />} />
          <Route path="/users" component={Users} />
          {more.map((route) => role && <Route path={route.path} component={route.component} />)}
        </Switch>`,
      'src/admin.jsx': `import Keys from './keys'
        export default function Admin() { return <Routes><Route path="keys" element={<Keys />} /></Routes> }`,
      'src/users/Index.jsx': `import Add from './add'
        import List from './list'
        export function Users({ match: { path } }) {
          return <Switch><Route path={path} component={List} /><Route path={path + '/add'} component={Add} /></Switch>
        }`,
    },
  ))

test('files of routes that a glob gathers are read', (t) =>
  assertRoutes(t, { '/orders/new': 'src/order.tsx' }, JSX, {
    'src/router/index.ts': "export const modules = import.meta.glob('./modules/*.tsx', { eager: true })",
    'src/router/modules/orders.tsx': `import Order from '../../order'
      export default [{ path: '/orders', children: [{ path: 'new', element: <Order /> }] }]`,
  }))

test("React Router's routes.ts names its pages by file", (t) =>
  assertRoutes(t, { '/': 'app/home.tsx', '/shop/cart': 'app/cart.tsx' }, JSX, {
    'app/shell.tsx': JSX,
    'app/routes.ts': `import { index, layout, prefix, route } from '@react-router/dev/routes'
      export default [index('home.tsx'), layout('shell.tsx', [...prefix('shop', [route('cart', 'cart.tsx')])])]`,
  }))

test("React Router's automatic routes may lie in folders", (t) =>
  assertRoutes(t, { '/login': 'app/routes/_auth/login.tsx', '/notes/:id': 'app/routes/notes/$id/index.tsx' }, JSX, {
    'package.json': manifest('react-router-auto-routes'),
    'app/routes/notes/_layout.tsx': JSX,
    'app/routes/notes/+shared/editor.tsx': JSX,
  }))

test("Umi's config names its pages by their paths under src/pages", (t) =>
  assertRoutes(t, { '/user/login': 'src/pages/user/login/index.tsx', '/user/keys': 'src/pages/Keys.tsx' }, JSX, {
    'package.json': manifest('@umijs/max'),
    'src/pages/user/login/part.tsx': JSX,
    'config/config.ts': `import { defineConfig } from '@umijs/max'
      import routes from './routes'
      export default defineConfig({ routes })`,
    'config/routes.ts': `export default [{ path: '/user', routes: [
      { path: '/user/login', component: './user/login' },
      { path: 'keys', component: '@/pages/Keys' },
      { path: '/user', redirect: '/user/login' },
    ] }]`,
  }))

test('Umi with no table has a route for each page that is not a component', (t) =>
  assertRoutes(t, { '/': 'src/pages/index.tsx', '/users/:id': 'src/pages/users/$id.tsx' }, JSX, {
    'package.json': manifest('umi'),
    '.umirc.ts': 'export default {}',
    'src/pages/users/components/Filter.tsx': JSX,
  }))

test("Vue Router's hash history shows in its routes", (t) =>
  assertRoutes(t, { '/#/': 'src/Home.vue', '/#/users/:id': 'src/User.vue' }, VUE, {
    'src/router.ts': `import { createRouter, createWebHashHistory } from 'vue-router'
      import Home from './Home.vue'
      const routes = [
        { path: '/', component: Home },
        { path: '/users', children: [{ path: ':id(\\\\d+)', component: () => import('@/User.vue') }] },
      ]
      export default createRouter({ history: createWebHashHistory(), routes })`,
  }))

test("Angular's lazy modules and components are mounted under their parents", (t) =>
  assertRoutes(t, { '/help': 'src/help.ts', '/account/login': 'src/account/login.ts' }, '', {
    'src/help.ts': angular('Help'),
    'src/account/login.ts': angular('Login'),
    'src/dialog-form.html': '<form><input [(ngModel)]="name"></form>',
    'src/account/account.module.ts': `import { NgModule } from '@angular/core'
      import { RouterModule } from '@angular/router'
      import { Login } from './login'
      @NgModule({ imports: [RouterModule.forChild([{ path: 'login', component: Login }])] })
      export class AccountModule {}`,
    'src/main.ts': `import { provideRouter } from '@angular/router'
      provideRouter([
        { path: 'help', loadComponent: () => import('./help').then((m) => m.Help) },
        { path: 'account', loadChildren: () => import('./account/account.module').then((m) => m.AccountModule) },
      ])`,
  }))

test('Express has a route for each handler that shows a template', (t) =>
  assertRoutes(t, { '/': 'views/home.hbs', '/books/new': 'views/books/new.ejs' }, HTML, {
    'app.js': `const express = require('express')
      const app = express()
      app.get('/', (req, res) => res.render('home'))
      app.get('/health', (req, res) => res.json({}))
      app.use('/books', require('./books'))`,
    'books.js': `const router = require('express').Router()
      function blank(req, res) { res.render('books/new') }
      router.route('/new').get(blank)
      module.exports = router`,
  }))

test("Flask's blueprints give their prefixes", (t) =>
  assertRoutes(t, { '/': 'app/templates/home.html', '/auth/reset/:token': 'app/templates/auth/reset.html' }, HTML, {
    'app/__init__.py': `from flask import Flask, render_template
from .auth import bp
app = Flask(__name__)
app.register_blueprint(bp, url_prefix='/auth')

@app.route('/')
def home():
    return render_template('home.html')
`,
    'app/auth.py': `from flask import Blueprint, render_template
bp = Blueprint('auth', __name__)

@bp.route('/reset/<string:token>', methods=['GET', 'POST'])
def reset(token):
    return render_template('auth/reset.html')

@bp.route('/leave', methods=['POST'])
def leave():
    return render_template('home.html')
`,
  }))

test("Django's includes, generic views and own sign-in page are followed", (t) =>
  assertRoutes(
    t,
    {
      '/shop/ask/': 'shop/templates/shop/ask.html',
      '/shop/:pk/edit/': 'shop/templates/shop/item_form.html',
      '/accounts/login/': 'templates/registration/login.html',
    },
    HTML,
    {
      'site/urls.py': `from django.urls import include, path
urlpatterns = [path('shop/', include('shop.urls')), path('accounts/', include('django.contrib.auth.urls'))]
`,
      'shop/urls.py': `from django.urls import path
from . import views
urlpatterns = [path('ask/', views.ask), path('<int:pk>/edit/', views.Edit.as_view(), name='edit')]
`,
      'shop/views.py': `def ask(request):
    return render(request, 'shop/ask.html')

class Edit(UpdateView):
    model = Item
`,
    },
  ))

test("an HTML file is a route, unless it is a framework's shell", (t) =>
  assertRoutes(t, { '/contact.html': 'public/contact.html', '/help/': 'help/index.html' }, HTML, {
    'index.html': '<html><body><div id="root"></div></body></html>',
  }))
