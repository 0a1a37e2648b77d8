import { createRouter, createWebHashHistory, type RouteComponent, type RouteRecordRaw } from 'vue-router'
import { showError } from './lib/data'
import type { Role } from './lib/session'
import { texts } from './lib/text'
import NoPage from './shell/NoPage.vue'

declare module 'vue-router' {
  interface RouteMeta {
    role?: Role
  }
}

function page(path: string, component: () => Promise<RouteComponent>, role?: Role): RouteRecordRaw {
  return { path, component, props: true, meta: { role } }
}

// The path follows a #, so a deep link works under any prefix with no help from a proxy.
export const router = createRouter({
  history: createWebHashHistory(),
  scrollBehavior: (to, from, saved) => saved ?? (to.path === from.path ? false : { top: 0 }),
  routes: [
    page('/', () => import('./pages/overview/OverviewPage.vue')),

    // Failures and their replays.
    page('/failures', () => import('./pages/failures/FailuresPage.vue')),
    page('/replays', () => import('./pages/replays/ReplaysPage.vue')),
    page('/replays/:id', () => import('./pages/replays/ReplayPage.vue')),

    // What became of a notification.
    page('/search', () => import('./pages/timeline/SearchPage.vue')),
    page('/notifications/:id', () => import('./pages/timeline/NotificationPage.vue')),
    page('/targets', () => import('./pages/targets/TargetsPage.vue')),

    // Sending.
    page('/compose', () => import('./pages/sending/ComposePage.vue'), 'operator'),
    page('/notifications', () => import('./pages/sending/NotificationsPage.vue')),

    // Schedules and templates.
    page('/schedules', () => import('./pages/schedules/SchedulesPage.vue')),
    page('/schedules/new/:kind(schedule|reminder)', () => import('./pages/schedules/EditEntryPage.vue'), 'operator'),
    page('/schedules/:kind(schedule|reminder)/:name', () => import('./pages/schedules/EntryPage.vue')),
    page('/schedules/:kind(schedule|reminder)/:name/edit', () => import('./pages/schedules/EditEntryPage.vue'), 'operator'),
    page('/templates', () => import('./pages/templates/TemplatesPage.vue')),
    page('/templates/-/new', () => import('./pages/templates/NewTemplatePage.vue'), 'operator'), // "new" may be a key
    page('/templates/:name', () => import('./pages/templates/TemplatePage.vue')),

    // The directory and its rules.
    page('/recipients', () => import('./pages/audience/recipients/RecipientsPage.vue')),
    page('/recipients/:id', () => import('./pages/audience/recipients/RecipientPage.vue')),
    page('/stations', () => import('./pages/audience/stations/StationsPage.vue')),
    page('/topics', () => import('./pages/audience/topics/TopicsPage.vue')),
    page('/rules', () => import('./pages/audience/rules/RulesPage.vue')),

    // Setting up.
    page('/providers', () => import('./pages/providers/ProvidersPage.vue')),
    page('/providers/:name', () => import('./pages/providers/ProviderPage.vue')),
    page('/keys', () => import('./pages/keys/KeysPage.vue'), 'admin'),
    page('/operators', () => import('./pages/operators/OperatorsPage.vue'), 'admin'),
    page('/alerts', () => import('./pages/alerts/AlertsPage.vue')),
    page('/alerts/settings', () => import('./pages/alerts/AlertSettingsPage.vue'), 'admin'),
    page('/audit', () => import('./pages/audit/AuditPage.vue')),

    { path: '/:unknown(.*)', component: NoPage },
  ],
})

// After an upgrade, the files of the page that is open are gone.
router.onError(() => showError(texts('This page could not be loaded. Reload and try again.', '页面加载失败，请刷新后重试。')))
