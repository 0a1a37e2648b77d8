import vue from '@vitejs/plugin-vue'
import { defineConfig } from 'vite'

// The console and the inbox page. Links are relative, so that they work under any path prefix.
export default defineConfig({
  base: './',
  plugins: [vue()],
  resolve: { alias: { '@': '/src' } }, // tsconfigPaths does not reach the scripts of .vue files
  build: {
    rolldownOptions: { input: ['index.html', 'inbox.html'] },
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
    assetsInlineLimit: 0,
  },
  // npm run dev works against a server on its default address.
  server: { proxy: { '^/(v1/|about$|widget.js$)': 'http://127.0.0.1:8080' } },
})
