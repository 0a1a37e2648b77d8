import 'element-plus/dist/index.css'
import 'element-plus/theme-chalk/dark/css-vars.css'
import './style.css'
import './element.css'
import { VueQueryPlugin } from '@tanstack/vue-query'
import { createApp } from 'vue'
import { queries } from './lib/data'
import { locale } from './lib/text'
import { router } from './router'
import TheApp from './shell/TheApp.vue'

document.documentElement.lang = locale
createApp(TheApp).use(router).use(VueQueryPlugin, { queryClient: queries }).mount('#app')
