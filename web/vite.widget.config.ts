import vue from '@vitejs/plugin-vue'
import { defineConfig } from 'vite'

// The widget is one classic script, with its styles inside.
export default defineConfig({
  plugins: [vue({ features: { optionsAPI: false, customElement: true } })],
  resolve: { tsconfigPaths: true },
  define: { 'process.env.NODE_ENV': '"production"' },
  build: {
    emptyOutDir: false,
    lib: { entry: 'src/widget/main.ts', name: 'notifyhub', formats: ['iife'], fileName: () => 'widget.js' },
  },
})
