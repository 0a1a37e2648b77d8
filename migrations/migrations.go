// Package migrations holds the schema as numbered SQL files, one folder per
// dialect. A released file is never edited; a change is a new file in both.
//
// MySQL commits each DDL statement by itself, so every statement there must be
// safe to run again after a crash in the middle of its file.
package migrations

import "embed"

// Files holds the folders "sqlite" and "mysql".
//
//go:embed sqlite mysql
var Files embed.FS
