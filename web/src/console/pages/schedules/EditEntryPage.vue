<!-- Creates one of the console's schedules or reminders, or edits the one that is named. -->
<script setup lang="ts">
import DataState from '../../components/DataState.vue'
import PageHeader from '../../components/PageHeader.vue'
import { useData } from '../../lib/data'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { consoleApplication } from '../sending/message'
import { book, entryWords, listOf, pathOf, type Kind } from './book'
import EntryForm from './EntryForm.vue'

const props = defineProps<{ kind: Kind; name?: string }>()

// The form copies what it first gets, so that must not come from an earlier visit.
const visit = Date.now()
const saved = useData(
  () => ['entry-to-edit', visit],
  () => book.get({ kind: props.kind, name: props.name ?? '', application: consoleApplication }),
  { when: () => !!props.name },
)
</script>

<template>
  <template v-if="name">
    <PageHeader :title="texts(`Edit ${name}`, `编辑 ${name}`)" :back="{ to: pathOf({ kind, name }), label: name }" />
    <DataState :source="saved"><EntryForm :kind="kind" :saved="saved.data" /></DataState>
  </template>
  <template v-else>
    <PageHeader :title="entryWords.create[kind]" :back="{ to: listOf(kind), label: pageNames.schedules }" />
    <EntryForm :kind="kind" />
  </template>
</template>
