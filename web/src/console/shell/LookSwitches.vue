<script setup lang="ts">
import { Moon, Sunny } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { language, setLanguage, texts } from '../lib/text'
import { dark, toggleTheme } from '../lib/theme'

const t = texts({ light: 'Light theme', dark: 'Dark theme', other: '中文' }, { light: '浅色主题', dark: '深色主题', other: 'EN' })
const other = language === 'en' ? 'zh' : 'en'
</script>

<template>
  <div class="switches">
    <ElButton text :lang="other" @click="setLanguage(other)">{{ t.other }}</ElButton>
    <ElButton
      text
      :icon="dark ? Sunny : Moon"
      :aria-label="dark ? t.light : t.dark"
      :title="dark ? t.light : t.dark"
      @click="toggleTheme"
    />
  </div>
</template>

<style scoped>
.switches {
  display: flex;
}
.el-button {
  margin: 0;
  padding: 8px 10px;
}
</style>
