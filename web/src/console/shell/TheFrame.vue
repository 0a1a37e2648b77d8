<script setup lang="ts">
import { ArrowDown, Fold, Search } from '@element-plus/icons-vue'
import { ElButton, ElDrawer, ElDropdown, ElDropdownItem, ElDropdownMenu, ElInput, type InputInstance } from 'element-plus'
import { onUnmounted, ref, watch } from 'vue'
import { RouterView, useRoute, useRouter } from 'vue-router'
import { session } from '../lib/api'
import { showError } from '../lib/data'
import { roleNames } from '../lib/names'
import { about, can, signOut } from '../lib/session'
import { texts } from '../lib/text'
import DemoBanner from './DemoBanner.vue'
import LookSwitches from './LookSwitches.vue'
import NoPage from './NoPage.vue'
import PasswordDialog from './PasswordDialog.vue'
import SideMenu from './SideMenu.vue'

const t = texts(
  {
    skip: 'Skip to the page',
    menu: 'Menu',
    search: 'Order number, recipient or phone',
    account: 'Account',
    password: 'Change password',
    signOut: 'Sign out',
  },
  {
    skip: '跳到页面内容',
    menu: '菜单',
    search: '单号、接收人或手机号',
    account: '账号',
    password: '修改密码',
    signOut: '退出登录',
  },
)

const route = useRoute()
const router = useRouter()
const main = ref<HTMLElement>()
const searchBox = ref<InputInstance>()
const typed = ref('')
const menuOpen = ref(false)
const changingPassword = ref(false)

// A keyboard or a screen reader goes on in the new page, not in the menu.
watch(
  () => route.path,
  () => {
    menuOpen.value = false
    main.value?.focus({ preventScroll: true })
  },
)

function search() {
  if (typed.value.trim()) void router.push({ path: '/search', query: { q: typed.value.trim() } })
  typed.value = ''
}

function searchOnSlash(event: KeyboardEvent) {
  if (event.key !== '/' || (event.target instanceof Element && event.target.closest('input, textarea, [role=dialog]'))) return
  event.preventDefault()
  searchBox.value?.focus()
}
addEventListener('keydown', searchOnSlash)
onUnmounted(() => removeEventListener('keydown', searchOnSlash))
</script>

<template>
  <div class="frame">
    <button type="button" class="skip" @click="main?.focus()">{{ t.skip }}</button>
    <div class="side"><SideMenu /></div>
    <ElDrawer
      v-model="menuOpen"
      direction="ltr"
      size="240px"
      :with-header="false"
      :title="t.menu"
      body-class="drawer"
      destroy-on-close
    >
      <SideMenu />
    </ElDrawer>
    <div class="right">
      <DemoBanner v-if="about?.demo" :demo="about.demo" />
      <header>
        <ElButton class="opener" text :icon="Fold" :aria-label="t.menu" @click="menuOpen = true" />
        <form role="search" @submit.prevent="search">
          <ElInput
            ref="searchBox"
            v-model="typed"
            :prefix-icon="Search"
            :placeholder="t.search"
            :aria-label="t.search"
            enterkeyhint="search"
          />
        </form>
        <LookSwitches />
        <ElDropdown v-if="session" trigger="click">
          <button type="button" class="account" :aria-label="`${t.account}: ${session.name}`">
            <span class="initial">{{ [...session.name][0] }}</span>
            <span class="who"
              >{{ session.name }} <small class="muted">{{ roleNames[session.role] }}</small></span
            >
            <ArrowDown aria-hidden="true" />
          </button>
          <template #dropdown>
            <ElDropdownMenu>
              <ElDropdownItem @click="changingPassword = true">{{ t.password }}</ElDropdownItem>
              <ElDropdownItem @click="signOut().catch(showError)">{{ t.signOut }}</ElDropdownItem>
            </ElDropdownMenu>
          </template>
        </ElDropdown>
      </header>
      <main ref="main" class="stack" tabindex="-1">
        <RouterView v-if="can(route.meta.role ?? 'viewer')" :key="route.path" />
        <NoPage v-else forbidden />
      </main>
    </div>
    <PasswordDialog v-if="changingPassword" @close="changingPassword = false" />
  </div>
</template>

<style scoped>
.frame {
  display: flex;
  min-height: 100vh;
}
.skip {
  position: fixed;
  z-index: 10;
  top: -60px;
  left: 8px;
  padding: 8px 12px;
  font: inherit;
}
.skip:focus {
  top: 8px;
}
.side {
  position: sticky;
  top: 0;
  flex: 0 0 212px;
  width: 212px;
  height: 100vh;
  overflow-y: auto;
  border-right: 1px solid var(--line);
  background: var(--surface);
}
.frame :deep(.drawer) {
  padding: 0;
}
.right {
  flex: 1;
  min-width: 0;
}
header {
  display: flex;
  align-items: center;
  gap: 8px;
  padding: 10px 24px;
  border-bottom: 1px solid var(--line);
  background: var(--surface);
}
form {
  flex: 0 1 380px;
  min-width: 0;
  margin-right: auto;
}
.opener {
  display: none;
  padding: 8px;
  font-size: 18px;
}
.account {
  display: flex;
  align-items: center;
  gap: 8px;
  padding: 2px;
  border: 0;
  background: none;
  color: var(--text);
  font: inherit;
  cursor: pointer;
}
.account svg {
  width: 12px;
}
.initial {
  width: 28px;
  border-radius: 50%;
  background: var(--accent);
  color: var(--on-accent);
  font-weight: 600;
  line-height: 28px;
  text-transform: uppercase;
}
.who {
  max-width: 14em;
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
main {
  max-width: 1440px;
  margin: 0 auto;
  padding: 24px;
}
@media (max-width: 960px) {
  .side {
    display: none;
  }
  .opener {
    display: inline-flex;
  }
}
@media (max-width: 720px) {
  header {
    gap: 2px;
    padding: 8px;
  }
  main {
    padding: 16px 12px;
  }
  .who,
  .account svg {
    display: none;
  }
}
</style>
