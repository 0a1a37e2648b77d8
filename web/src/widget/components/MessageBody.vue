<script setup lang="ts">
import { ref, watch } from 'vue'
import { useInbox, type Item } from '../lib/inbox'
import { aim, parse } from '../lib/markup'

const props = defineProps<{ body: string; format: Item['format'] }>()
const { t, options } = useInbox()
const holder = ref<HTMLElement>()
const hasImages = ref(false)
const showImages = ref(false)
// An author who chose colours chose them for a white page.
const coloured = ref(false)

function draw() {
  if (!holder.value) return
  const content = parse(props.body)
  const base = options['link-base']
  for (const link of content.querySelectorAll<HTMLAnchorElement>('[href]')) {
    const target = aim(link.getAttribute('href') ?? '', base)
    link.removeAttribute('href')
    Object.assign(link, target)
  }
  const images = content.querySelectorAll('img')
  for (const image of images) {
    const { href } = aim(image.getAttribute('src') ?? '', base)
    if (showImages.value && href) Object.assign(image, { referrerPolicy: 'no-referrer', src: href })
    else image.replaceWith(image.alt)
  }
  hasImages.value = images.length > 0
  coloured.value = !!content.querySelector('[data-style*=color]')
  holder.value.replaceChildren(content)
}
watch([holder, showImages, () => props.body], draw, { flush: 'post' })
</script>

<template>
  <p v-if="hasImages && !showImages" class="ask">
    <span class="grow muted">{{ t.imagesHidden }}</span>
    <button class="button" @click="showImages = true">{{ t.showImages }}</button>
  </p>
  <div v-if="format === 'html'" ref="holder" class="body markup" :class="{ paper: coloured }" />
  <p v-else-if="body" class="body text">{{ body }}</p>
</template>
