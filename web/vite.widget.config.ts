import vue from '@vitejs/plugin-vue'
import { defineConfig } from 'vite'

// The widget is one classic script, with its styles inside.
export default defineConfig({
  plugins: [vue({ features: { optionsAPI: false } })],
  resolve: { tsconfigPaths: true },
  define: { 'process.env.NODE_ENV': '"production"' },
  build: {
    emptyOutDir: false,
    target: ['chrome109', 'safari16.4', 'firefox115'], // the last Chrome and Firefox for Windows 7
    lib: { entry: 'src/widget/main.ts', name: 'notifyhub', formats: ['iife'], fileName: () => 'widget.js' },
  },
})
